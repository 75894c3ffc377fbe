"""Suggests the name that a user probably meant."""

from collections.abc import Iterable
from difflib import get_close_matches


def did_you_mean(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """` (did you mean X?)` to append to a message, or nothing if no name is at least `cutoff` alike."""
    close = get_close_matches(name, known, 1, cutoff)
    return f" (did you mean {close[0]}?)" if close else ""
