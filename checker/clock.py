"""Books this process's CPU time, and its compilers', to the stages of a campaign."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from time import process_time

from optimizer.compile import compiler_seconds

_seconds: defaultdict[str, float] = defaultdict(float)
_stages = ["other"]
_booked = (process_time(), 0.0)


def _book() -> None:
    global _booked
    now = own, compilers = process_time(), compiler_seconds()
    _seconds[_stages[-1]] += own - _booked[0]
    _seconds["compile"] += compilers - _booked[1]
    _booked = now


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Books the time of a block to the named stage. Time inside a nested stage counts for that one alone."""
    _book()
    _stages.append(name)
    try:
        yield
    finally:
        _book()
        _stages.pop()


def take_seconds() -> dict[str, float]:
    """The seconds of each stage since the last call."""
    _book()
    seconds = dict(_seconds)
    _seconds.clear()
    return seconds
