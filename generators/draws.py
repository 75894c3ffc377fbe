"""The pick that Hypothesis answers. It decides a case's structure, which is what the shrinker works on.

Every draw is a ticket: an integer from one fixed range, which stands for a fraction. Weights cut that range
into parts, as Hypothesis has no public way to weight a choice. And since any ticket suits any decision,
whatever the shrinker does to the draws gives a valid case.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import count

from hypothesis import strategies as st

from generators.examples import example
from generators.picks import OperandPick, Pick
from generators.swarm import Swarm

_TICKET_BITS = 24
TICKETS = 1 << _TICKET_BITS
TICKET = st.integers(0, TICKETS - 1)

# One example holds 8 KiB, and a ticket takes up to 5 bytes of that.
_TICKETS_PER_EXAMPLE = 1500
_TICKETS_PER_REFILL = 256


@cache
def tickets(number: int) -> st.SearchStrategy[list[int]]:
    """That many tickets in one draw, which is much faster than a draw for each."""

    def split(joined: int) -> list[int]:
        return [(joined >> (_TICKET_BITS * position)) % TICKETS for position in range(number)]

    return st.integers(0, TICKETS**number - 1).map(split)


@st.composite
def _part(draw: st.DrawFn, waiting: list[Callable[[st.DrawFn], None]]) -> None:
    """Marks the draws of the newest waiting function as one piece for the shrinker."""
    waiting.pop()(draw)


class DrawnPick(Pick):
    """Picks the launch, the variables, the phases and each statement's kind and seed."""

    def __init__(self, draw: st.DrawFn, swarm: Swarm) -> None:
        super().__init__(swarm)
        self.operands = OperandPick(swarm)
        self._draw = draw
        self._tickets = self._draw_tickets()
        self._waiting: list[Callable[[st.DrawFn], None]] = []
        self._part = _part(self._waiting)

    def _draw_tickets(self) -> Iterator[int]:
        for _ in range(_TICKETS_PER_EXAMPLE):
            yield self._draw(TICKET)
        # A case too large for one example goes on in others, where the shrinker cannot follow.
        key = self._draw(TICKET)
        for refill in count():
            yield from example(tickets(_TICKETS_PER_REFILL), f"refill {key} {refill}")

    def fraction(self) -> float:
        return next(self._tickets) / TICKETS

    def repeat(self, least: int, most: int, build: Callable[[], object]) -> None:
        """Runs `build` from `least` to `most` times. The shrinker may delete any of those runs, or all."""

        def run(draw: st.DrawFn) -> None:
            outer, self._draw = self._draw, draw
            # The shrinker tries zero for everything, so zero deletes the run. It hardly ever comes by chance.
            if seed := next(self._tickets):
                with self.operands.seeded(seed):
                    build()
            self._draw = outer

        for _ in range(least if least == most else self.between(least, most)):
            self._waiting.append(run)
            self._draw(self._part)
