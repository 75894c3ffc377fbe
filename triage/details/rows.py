"""Two listings side by side."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from itertools import groupby, zip_longest

from triage.details.records import Line, Row

_WHOLE_CHARACTERS = 2500
"""A listing this short is shown whole."""
_MAX_ROWS = 400
_CONTEXT = 4
_WIDTH = 240
_CODE = re.compile(r"\s*(?:[A-Za-z_*]|\.L(?:BB|[a-z]*_)?\d)")
_NOT_CODE = re.compile(r"^\s*\.amdgpu_metadata\b.*?\.end_amdgpu_metadata", re.MULTILINE | re.DOTALL)
_PREAMBLE = re.compile(r"\s*$|; ModuleID|source_filename|target ")
_OPERAND = re.compile(r"%[\w.]+|\b[vsaT]\[?\d[\d:]*\]?")


def code_lines(assembly: str, culprits: Collection[int] = ()) -> list[Line]:
    """Labels and instructions, under the numbers that they have in the whole text."""
    code = _NOT_CODE.sub(lambda found: "\n" * found[0].count("\n"), assembly)
    lines = []
    for number, line in enumerate(code.split("\n"), 1):
        if _CODE.match(line) or number in culprits:
            text = " ".join(line.partition(";")[0].split())
            lines.append(Line(number, "  " * line[:1].isspace() + text[:_WIDTH], number in culprits))
    return lines


def dump_lines(dump: str) -> list[Line]:
    """The numbered lines of a pass's dump, without its preamble."""
    numbered = enumerate(dump.expandtabs(2).split("\n"), 1)
    return [Line(number, line.rstrip()[:_WIDTH]) for number, line in numbered if not _PREAMBLE.match(line)]


def side_by_side(left: Sequence[Line], right: Sequence[Line]) -> tuple[Row, ...]:
    """Two listings as rows. Lines that differ only in registers or names stand in one row."""
    one, other = ([_OPERAND.sub("", line.text) for line in side] for side in (left, right))
    rows = [
        Row(*pair)
        for _, left_start, left_end, right_start, right_end in SequenceMatcher(None, one, other).get_opcodes()
        for pair in zip_longest(left[left_start:left_end], right[right_start:right_end])
    ]
    if sum(len(line.text) for line in right) <= _WHOLE_CHARACTERS and len(rows) <= _MAX_ROWS:
        return tuple(rows)
    culprits = [place for place, row in enumerate(rows) if row.right and row.right.culprit]
    changes = [place for place, row in enumerate(rows) if row.changed]
    kept = _around(culprits, 4 * _CONTEXT) | set(sorted(_around(changes, _CONTEXT))[:_MAX_ROWS])
    return tuple(
        row
        for keep, places in groupby(range(len(rows)), kept.__contains__)
        for row in ([rows[place] for place in places] if keep else [Row()])
    )


def _around(places: Sequence[int], reach: int) -> set[int]:
    return {near for place in places for near in range(place - reach, place + reach + 1)}
