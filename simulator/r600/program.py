"""Reads one kernel from llc's text, in either of its two layouts."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from kernel.errors import Unsupported
from simulator.r600.instructions import (
    BARRIER,
    TRANS_SLOT,
    Alu,
    AluClause,
    Control,
    FetchClause,
    Group,
    decode_alu,
    decode_control,
    decode_fetch,
)
from simulator.r600.opcodes import TRANS_ONLY
from simulator.r600.tables import Tables

_SQ_LDS_ALLOC = 166120
_LDS_SIZE = re.compile(rf"\.long\s+{_SQ_LDS_ALLOC}\s+\.long\s+(\d+)")
_CLAUSE_HEAD = re.compile(r"(?:ALU|Fetch) clause starting at (\d+):")
_LITERAL = r"(?:(-?\d+)\([^()]*\)|@(.+?))"
_LITERALS = re.compile(f"{_LITERAL}, {_LITERAL}")
_NO_CODE = re.compile(r"PAD$|\S+:$|\.(type|loc|file|cfi)")

Line = tuple[int, str]


@dataclass(frozen=True, slots=True)
class Program:
    """One kernel: its control-flow instructions, its bytes of LDS and its tables."""

    controls: list[Control]
    lds_size: int
    tables: Tables


@lru_cache(maxsize=4)
def read_program(text: str, kernel: str, is_cayman: bool) -> Program:
    label = re.search(rf'^(?:\.L)?"?{re.escape(kernel)}"?:', text, re.MULTILINE)
    sizes = _LDS_SIZE.findall(text, 0, label.start()) if label else []
    if not label or not sizes:
        raise Unsupported(f"the assembly has no R600 kernel @{kernel} with an .AMDGPU.config section")
    tables = Tables(text)
    listing, bodies = _split(_code_lines(text, text.count("\n", 0, label.start()) + 1))

    controls = []
    remaining = iter(listing)
    for line, statement in remaining:
        control = decode_control(line, statement, is_cayman)
        controls.append(control)
        if isinstance(control, AluClause | FetchClause):
            # Without clause headings, each body follows its own control-flow line.
            body = bodies.get(control.address, []) if bodies else [*islice(remaining, max(control.slots, 0))]
            if isinstance(control, AluClause):
                control.groups = _groups(body, tables.address_of, is_cayman)
            else:
                control.fetches = [decode_fetch(*fetch) for fetch in body]
    return Program(controls, 4 * int(sizes[-1]), tables)


def _code_lines(text: str, label_line: int) -> Iterator[Line]:
    for line, raw in enumerate(text.split("\n")[label_line:], label_line + 1):
        statement = " ".join(raw.partition(";")[0].split())
        if statement.startswith((".Lfunc_end", ".size")):
            return
        if statement and not _NO_CODE.match(statement):
            yield line, statement


def _split(lines: Iterator[Line]) -> tuple[list[Line], dict[int, list[Line]]]:
    listing: list[Line] = []
    bodies: dict[int, list[Line]] = {}
    current = listing
    for line in lines:
        if head := _CLAUSE_HEAD.fullmatch(line[1]):
            current = bodies[int(head[1])] = []
        else:
            current.append(line)
    return listing, bodies


def _groups(body: list[Line], address_of: Callable[[str], int], is_cayman: bool) -> list[Group]:
    groups: list[Group] = []
    is_open = False
    channel = -1
    for line, text in body:
        if groups and not is_open and (found := _LITERALS.fullmatch(text)):
            for number, symbol in (found.group(1, 2), found.group(3, 4)):
                groups[-1].literals.append((int(number) if number else address_of(symbol)) & 0xFFFFFFFF)
            continue
        form = decode_alu(text)
        if form.opcode == BARRIER and line != body[-1][0]:
            raise Unsupported(f"a {BARRIER} that does not end its clause is not modelled (line {line})")
        if not is_open:
            groups.append(Group())
            channel = -1
        channel_before, channel = channel, form.destination.index % 4 if form.destination else 0
        is_trans = channel <= channel_before or (form.opcode in TRANS_ONLY and not is_cayman)
        groups[-1].members.append(Alu(line, text, form.opcode, form, TRANS_SLOT if is_trans else channel))
        is_open = not form.ends_group
    return groups
