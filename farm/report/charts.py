"""The geometry of a count over time, in a box of 100 by 100."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Chart:
    """A line, and the count and the time at which its axes end."""

    line: str
    """An SVG path that starts at the lower left."""
    top: int
    seconds: float


def step_chart(points: Sequence[tuple[float, int]], *, smooth: bool = False) -> Chart:
    """A chart of (seconds, count) points, joined by steps or, with `smooth`, by straight lines."""
    seconds = max([1.0, *(elapsed for elapsed, _ in points)])
    top = _round_up(max([2, *(count for _, count in points)]))
    step = "L{:.2f} {:.2f}" if smooth else "H{:.2f}V{:.2f}"
    steps = (step.format(100 * elapsed / seconds, 100 - 100 * count / top) for elapsed, count in points)
    return Chart("M0 100" + "".join(steps), top, seconds)


def _round_up(count: int) -> int:
    """To a round number whose half is whole."""
    unit: int = 10 ** (len(str(count)) - 1)
    tops = (unit * tenths // 10 for tenths in (10, 12, 16, 20, 30, 40, 60, 80, 100))
    return next(top for top in tops if top >= count and top % 2 == 0)
