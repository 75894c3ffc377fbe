"""Every read-modify-write on every type, in every address space, with its result used or not."""

from typing import NamedTuple

from generators.builder.addressing import load_as
from generators.builder.body import Body
from generators.builder.memory import SafePlace
from generators.builder.places import pick_place
from generators.builder.results import has_room
from generators.builder.values import floor_power
from generators.operations.constants import sharp_constant
from generators.operations.leaves import fresh_leaf, hand_over, modest_float, unknown
from generators.operations.terms import Term, TermType, term_type
from generators.probes import probe
from generators.shapes.accesses import loads
from generators.shapes.atomics import aligned_cell, pick_ordering
from generators.shapes.buffers import behind_fat_pointer
from generators.shapes.expressions import pick_uniform_share
from generators.shapes.pointers import through_memory
from kernel.ir.types import BUFFER_FAT, FLAT

PROBES = {
    "wrapping_atomics": probe("atomicrmw uinc_wrap ptr addrspace(1) %memory, i32 1 monotonic"),
    "subword_atomics": probe("atomicrmw min ptr addrspace(1) %memory, i16 1 monotonic"),
    "saturating_atomics": probe("atomicrmw usub_sat ptr addrspace(1) %memory, i32 1 monotonic"),
}


class Atomic(NamedTuple):
    """Operations of `atomicrmw`, or `cmpxchg`, and the types that they take."""

    names: str
    types: str
    probe: str = ""
    takes_fat_pointers: bool = True
    is_unusual: bool = False
    """Only some cases have it, because a crash on it would hide all the other atomics of a case."""


_INTEGERS = "i32 i64 i32 i64 i32 i64 i16 i8"
ATOMICS = (
    Atomic("add sub and or xor nand", _INTEGERS),
    Atomic("max min umax umin", _INTEGERS),
    Atomic("xchg cmpxchg", _INTEGERS),
    Atomic("uinc_wrap udec_wrap", _INTEGERS, "wrapping_atomics", takes_fat_pointers=False),
    Atomic(
        "usub_cond usub_sat",
        "i32 i32 i32 i64 i16",
        "saturating_atomics",
        takes_fat_pointers=False,
        is_unusual=True,
    ),
    Atomic("fadd fadd fsub fmin fmin fmax fmax", "f32 f64 f32 f64 f16"),
    Atomic("xchg", "f32 f64 f16", is_unusual=True),
    Atomic("fadd", "v2f16 v2bf16", "packed_atomic"),
)
_ROWS = [(name, row) for row in ATOMICS for name in row.names.split()]
# Without such promises, most chips loop around a compare-and-swap.
_PROMISES = ("no.fine.grained.memory", "no.remote.memory", "ignore.denormal.mode")
_MOST_BYTES = 8


def _operand(body: Body, type: TermType, uniform: bool) -> Term:
    if type.is_float:
        return modest_float(body, type, uniform)
    return (
        sharp_constant(body.pick, type) if body.maybe("constant_operand") else fresh_leaf(body, type, uniform)
    )


def _exchange(body: Body, cell: SafePlace, value: Term, align: str) -> Term:
    """A compare-and-swap that succeeds in about half of the work-items."""
    type = value.type
    expected = body.emit(f"and {type} {load_as(body, cell, 0, type)}, -2")
    ordering = pick_ordering(body, "acq_rel", "seq_cst")
    pair = body.emit(f"cmpxchg {cell}, {type} {expected}, {value} {ordering} monotonic, {align}")
    member = body.pick.below(2)
    return Term(body.emit(f"extractvalue {{ {type}, i1 }} {pair}, {member}"), (type, TermType("i1"))[member])


def _cell_bytes(cell: SafePlace) -> int:
    return min(_MOST_BYTES, floor_power(cell.room + cell.start), cell.alignment_at(0))


def _update(body: Body, cell: SafePlace) -> None:
    rows = [(name, row) for name, row in _ROWS if row.takes_fat_pointers or cell.space != BUFFER_FAT]
    if not body.maybe("unusual_atomic"):
        rows = [(name, row) for name, row in rows if not row.is_unusual]
    name, row = body.pick.one_of([(name, row) for name, row in rows if body.pick.has(row.probe)])
    type = term_type(body.pick.one_of(row.types.split()))
    size = type.layout.size
    least = 1 if body.pick.has("subword_atomics") and cell.space != BUFFER_FAT else 4
    if not least <= size <= _cell_bytes(cell):
        return
    if type.is_float and not has_room(body, _MOST_BYTES):
        return
    value, align = _operand(body, type, bool(pick_uniform_share(body))), f"align {size}"
    if type.is_float:
        body.do(f"store {modest_float(body, type, uniform=False)}, {cell}, {align}")
    if name == "cmpxchg":
        old = _exchange(body, cell, value, align)
    else:
        promises = "".join(f", !amdgpu.{each} !{{}}" for each in _PROMISES if body.pick.below(4))
        ordering = pick_ordering(body, "acq_rel", "seq_cst")
        old = unknown(body.emit(f"atomicrmw {name} {cell}, {value} {ordering}, {align}{promises}"), type)
    if body.pick.below(2):
        hand_over(body, old)
    if type.is_float or not body.pick.below(3):
        hand_over(body, unknown(load_as(body, cell, 0, type), type)._replace(is_inexact=type.is_float))
    if type.is_float:
        # A sum has only a bound, which later statements could not use.
        body.do(f"store {_operand(body, TermType(f'i{8 * size}'), uniform=False)}, {cell}, {align}")


def any_atomic(body: Body) -> None:
    """Atomics on bytes that no other work-item touches."""
    if body.pick.has("fat_pointer") and body.maybe("fat_atomic"):
        place = behind_fat_pointer(body)
    else:
        place = pick_place(body, write=True, need=_MOST_BYTES)
        # The compiler would otherwise see the space behind most flat pointers, and select no flat atomic.
        if place.space == FLAT and body.maybe("pointer_in_memory"):
            place = through_memory(body, place)
    # A narrow atomic is emulated on its whole word, which must therefore be ours.
    cells = (aligned_cell(body, place, TermType(element).layout) for element in ("i64", "i32"))
    cell = next(filter(None, cells), None) if place.writable else None
    if cell is None:
        return loads(body)
    body.pick.repeat(3, 6, lambda: _update(body, cell))
    whole = TermType(f"i{8 * _cell_bytes(cell)}")
    hand_over(body, unknown(load_as(body, cell, 0, whole), whole))
    return None
