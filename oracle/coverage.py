"""Did the after build really merge and reorder? A pass says little about an optimization that never ran.

Two runs of one case make the same accesses on different lines, so an access is known by what it touches:
the object, the direction, and the bytes of two of its lanes.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from simulator.memory import Access
from simulator.runs import Run

_TWO_ADDRESSES = re.compile(r"ds_(read2|write2|load_2addr|store_2addr)")
_STRIDE_64 = re.compile(r"st64|stride64")
_SCALAR = ("s_load", "s_buffer_load")
_SECOND_LANE = 5

_Stream = tuple[str, bool, int, int]
"""The object, whether it is written, the first work-item, and the distance to a second lane's bytes."""


class _Piece(NamedTuple):
    stream: _Stream
    start: int
    size: int
    line: int
    serial: int


def coverage_of(before: Run, after: Run) -> set[str]:
    """What the after build did to the accesses of the before build.

    `merge:KIND` if one instruction does the work of several, `reordering` if two ran in swapped order.
    """
    earlier, later = _pieces(before), _pieces(after)
    starts: dict[tuple[_Stream, int], list[_Piece]] = {}
    for piece in earlier:
        starts.setdefault((piece.stream, piece.start), []).append(piece)
    unchanged = {_shape(pieces) for pieces in _executions(earlier)}

    coverage: set[str] = set()
    placed: list[list[_Piece]] = []
    for pieces in _executions(later):
        sources = [found for piece in pieces for found in _covered(piece, starts)]
        if _shape(pieces) not in unchanged and _come_from_several_lines(sources):
            coverage |= _merge_kinds(after.opcode_at[pieces[0].line], pieces[0])
        # Only bytes that are accessed once say for certain which access this is.
        placed.append([found[0] for found in sources if len(found) == 1])
    if _swapped(placed):
        coverage.add("reordering")
    return coverage


def _pieces(run: Run) -> list[_Piece]:
    """The accesses of the first wave on the first input, in order. The others run the same code."""
    pieces = [
        _piece(name, writes, access, memory.size)
        for name, memory in run.memories.items()
        for writes, log in ((False, memory.reads), (True, memory.writes))
        for access in log
        if len(access.offsets) and access.agents.item(0) == 1 and access.offsets.item(0) < memory.size
    ]
    return sorted(pieces, key=attrgetter("serial"))


def _piece(name: str, writes: bool, access: Access, instance_size: int) -> _Piece:
    lane = min(_SECOND_LANE, len(access.offsets) - 1)
    first, second = access.offsets.item(0), access.offsets.item(lane)
    same_wave = access.agents.item(lane) == 1 and second < instance_size
    stream = (name, writes, access.items.item(0), second - first if same_wave else 0)
    return _Piece(stream, first, access.size, access.line, access.serial)


def _executions(pieces: list[_Piece]) -> Iterator[list[_Piece]]:
    for _, same_line in groupby(pieces, attrgetter("line")):
        yield list(same_line)


def _shape(pieces: list[_Piece]) -> frozenset[tuple[_Stream, int, int]]:
    return frozenset(piece[:3] for piece in pieces)


def _covered(piece: _Piece, starts: dict[tuple[_Stream, int], list[_Piece]]) -> Iterator[list[_Piece]]:
    """The earlier accesses that lie within a piece, side by side: for each place, all that start there."""
    start, end = piece.start, piece.start + piece.size
    while start < end:
        found = [each for each in starts.get((piece.stream, start), ()) if start + each.size <= end]
        if found:
            yield found
        start += max(each.size for each in found) if found else 1


def _come_from_several_lines(sources: list[list[_Piece]]) -> bool:
    lines = [{piece.line for piece in found} for found in sources]
    return len(lines) > 1 and not set.intersection(*lines)


def _merge_kinds(opcode: str, piece: _Piece) -> set[str]:
    name, writes = piece.stream[:2]
    if name != "LDS":
        return {"merge:scalar" if opcode.startswith(_SCALAR) else "merge:global"}
    if not _TWO_ADDRESSES.match(opcode):
        return {"merge:lds", "merge:wide-lds"}
    kinds = {"merge:lds", "merge:write2" if writes else "merge:read2"}
    return kinds | {"merge:st64"} if _STRIDE_64.search(opcode) else kinds


def _swapped(placed: list[list[_Piece]]) -> bool:
    """`placed` holds, for each instruction in the new order, the earlier accesses that it makes."""
    seen: set[int] = set()
    latest: _Piece | None = None
    for sources in placed:
        fresh = [piece for piece in sources if piece.serial not in seen]
        if latest and any(piece.serial < latest.serial and piece.line != latest.line for piece in fresh):
            return True
        seen.update(piece.serial for piece in fresh)
        latest = max([*fresh, latest] if latest else fresh, key=attrgetter("serial"), default=None)
    return False
