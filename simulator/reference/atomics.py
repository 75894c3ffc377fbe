"""Atomic updates. Whether their order matters is judged later, with the races."""

from collections.abc import Callable

import numpy as np

from kernel.errors import Unsupported
from kernel.ir.model import Instruction
from kernel.ir.types import FloatType, IntType, PointerType, Type, scalar_of
from simulator.float_formats import format_of
from simulator.reference.access import Place, load_value, locate, read, unordered, write
from simulator.reference.bounds import unbounded
from simulator.reference.encoding import Raw, decode, encode
from simulator.reference.float_atomics import atomic_extreme, atomic_sum
from simulator.reference.integers import PLAIN
from simulator.reference.lanes import (
    Datum,
    LaneValues,
    choose,
    if_any,
    leaves,
    poison_of,
    rearrange,
    stretched,
    tainted,
    width_of,
)
from simulator.reference.state import State, operation

_UPDATES: dict[str, np.ufunc] = {name: PLAIN[name] for name in ("add", "sub", "and", "or", "xor")} | {
    "min": np.minimum,
    "max": np.maximum,
    "umin": np.minimum,
    "umax": np.maximum,
}
# These commute with themselves only as long as the operand is the same.
_STEPS: dict[str, Callable[[int, int], int]] = {
    "nand": lambda old, value: ~(old & value),
    "uinc_wrap": lambda old, value: 0 if old >= value else old + 1,
    "udec_wrap": lambda old, value: value if old == 0 or old > value else old - 1,
    "usub_cond": lambda old, value: old - value if old >= value else old,
    "usub_sat": lambda old, value: max(old - value, 0),
}
_SAME_KIND = {"sub": "add"}
_FLOAT_KINDS = {"fadd": "fadd", "fsub": "fadd", "fmin": "fmin", "fmax": "fmax"}


def _locate(state: State, instruction: Instruction, pointer: LaneValues) -> tuple[Type, int, list[Place]]:
    type_ = instruction.operands[1].type
    size = state.layout.store_size(type_)
    align = instruction.align or size
    is_number = isinstance(type_, IntType | PointerType) or isinstance(scalar_of(type_), FloatType)
    if not is_number or size not in (1, 2, 4, 8) or align < size:
        raise Unsupported(f"an atomic on {type_} with alignment {align}")
    places = locate(state, instruction, 0, pointer, size, align, True)
    if excluded := state.module.metadata_integers(instruction.metadata.get("!noalias.addrspace", "")):
        for root, lanes, *_ in places:
            if any(
                low <= root.target.space < high
                for low, high in zip(excluded[::2], excluded[1::2], strict=False)
            ):
                raise state.invalid(
                    instruction, lanes[0], f"updates {root.target.name} against its !noalias.addrspace"
                )
    return type_, size, places


@operation("atomicrmw")
def _atomicrmw(state: State, instruction: Instruction, pointer: LaneValues, value: LaneValues) -> Datum:
    name = instruction.predicate or ""
    if name not in (*_UPDATES, *_STEPS, *_FLOAT_KINDS, "xchg"):
        raise Unsupported(f"atomicrmw {name}")
    type_, size, places = _locate(state, instruction, pointer)
    contested = instruction.line in state.contested
    old = read(state, instruction, places, size, logged=bool(state.users(instruction)) and not contested)
    if name == "xchg":
        write(state, instruction, places, encode(state, value, type_, instruction.line))
    else:
        for place in places:
            (_update_floats if name in _FLOAT_KINDS else _update)(state, instruction, place, old, value)
    result = load_value(state, instruction, unordered(state, instruction, old) if contested else old)
    # LLVM computes the old value of a lane from the operands, so their poison may reach it.
    return tainted(result, value.poison)


def _update(state: State, instruction: Instruction, place: Place, old: Raw, value: LaneValues) -> None:
    name, type_, size = instruction.predicate or "", instruction.type, width_of(instruction.type)
    before = load_value(state, instruction, old)
    assert isinstance(before, LaneValues)
    _, first, slots = np.unique(place.offsets, return_index=True, return_inverse=True)
    cells, operands = before.data[place.lanes[first]], state.rows(value.data, place.lanes).copy()
    kind: object = _SAME_KIND.get(name, name)
    if name in _STEPS:
        numbers = cells.tolist()
        for slot, operand in zip(slots.tolist(), operands.tolist(), strict=True):
            numbers[slot] = _STEPS[name](numbers[slot], operand) & size.mask
        cells, distinct = np.array(numbers, size.dtype), np.unique(operands)
        kind = (name, int(distinct[0])) if len(distinct) == 1 else None
    else:
        dtype = size.signed_dtype if name in ("min", "max") else size.dtype
        _UPDATES[name].at(cells.view(dtype), slots, operands.view(dtype))
    after = LaneValues(np.zeros((state.count, *cells.shape[1:]), size.dtype))
    after.data[place.lanes] = cells[slots]
    if (poison := state.causes.as_bits(poison_of(before, value), instruction.line)) is not None:
        causes = np.zeros(cells.shape, np.uint16)
        np.maximum.at(causes, slots, state.rows(poison, place.lanes))
        after.poison = np.zeros(after.data.shape, np.uint16)
        after.poison[place.lanes] = causes[slots]
    write(state, instruction, [place], encode(state, after, type_, instruction.line), (kind, str(type_)))
    if kind is None:
        # As a read, it conflicts with the update of any other work-item.
        read(state, instruction, [place], size.bits // 8)


def _update_floats(state: State, instruction: Instruction, place: Place, old: Raw, value: LaneValues) -> None:
    name, type_ = instruction.predicate or "", instruction.type
    before, format_ = load_value(state, instruction, old), format_of(type_)
    assert isinstance(before, LaneValues)
    offsets, first, slots = np.unique(place.offsets, return_index=True, return_inverse=True)
    cells = rearrange(lambda plane: state.rows(plane, place.lanes[first]), before)
    operands = rearrange(lambda plane: state.rows(plane, place.lanes), value)
    if name in ("fmin", "fmax"):
        after = atomic_extreme(name, format_, cells, slots, operands)
    else:
        after = atomic_sum(name, format_, place.root.target, offsets, cells, slots, operands)
    causes = np.zeros(cells.data.shape, np.uint16)
    for each, at in ((cells, np.arange(len(causes))), (operands, slots)):
        if (poison := unbounded(each)) is not None:
            np.maximum.at(causes, at, poison)
    slot_of_lane = np.zeros(state.count, np.int64)
    slot_of_lane[place.lanes] = slots
    (after,) = leaves(tainted(after, if_any(causes)))
    raw = encode(
        state,
        rearrange(lambda plane: stretched(plane, len(causes))[slot_of_lane], after),
        type_,
        instruction.line,
    )
    write(state, instruction, [place], raw, (_FLOAT_KINDS[name], str(type_)))


@operation("cmpxchg")
def _cmpxchg(
    state: State, instruction: Instruction, pointer: LaneValues, expected: LaneValues, new: LaneValues
) -> Datum:
    type_, size, places = _locate(state, instruction, pointer)
    if isinstance(type_, PointerType):
        raise Unsupported("cmpxchg on pointers")
    old = decode(state, read(state, instruction, places, size), type_, instruction.line)
    assert isinstance(old, LaneValues)
    equal, poison = old.data == expected.data, poison_of(old, expected)
    write(
        state,
        instruction,
        places,
        encode(state, tainted(choose(equal, new, old), poison), type_, instruction.line),
    )
    return old, LaneValues(equal.view(np.uint8), poison)
