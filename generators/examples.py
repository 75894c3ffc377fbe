"""Having Hypothesis draw one example of a strategy, the same on every machine.

`@given` yields a stream that has no example N and is full of near-copies. `fuzz_one_input`, Hypothesis's
interface for fuzzers, draws one example from the bytes that it is given, so a key can name an example.
"""

from contextvars import ContextVar
from hashlib import shake_256
from typing import Any, TypeVar

from hypothesis import HealthCheck, Verbosity, given, settings
from hypothesis import strategies as st

T = TypeVar("T")

# On top of "default", because Hypothesis loads another profile where the variable CI is set.
QUIET = settings(
    settings.get_profile("default"),
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)

_BUFFER_BYTES = 8192
_request: ContextVar[tuple[st.SearchStrategy[Any], list[Any]]] = ContextVar("request")
"""The strategy to draw from, and the list that receives its example."""


def entropy(key: str) -> bytes:
    """The bytes from which Hypothesis draws the example that has this key."""
    return shake_256(key.encode()).digest(_BUFFER_BYTES)


# One test serves every strategy, because setting up a test takes longer than drawing a case.
@QUIET
@given(st.data())
def _draw_requested(data: st.DataObject) -> None:
    strategy, examples = _request.get()
    examples.append(data.draw(strategy))


def example(strategy: st.SearchStrategy[T], key: str) -> T:
    """The example that has this key. The strategy must neither reject nor outgrow Hypothesis's buffer."""
    examples: list[T] = []
    outer = _request.set((strategy, examples))
    try:
        _draw_requested.hypothesis.fuzz_one_input(entropy(key))  # type: ignore[attr-defined]
    finally:
        _request.reset(outer)
    if not examples:
        raise RuntimeError(f"Hypothesis gave up on the example '{key}'")
    return examples[0]
