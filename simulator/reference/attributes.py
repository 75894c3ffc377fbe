"""What attributes and metadata claim about a value, and whether it is true."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kernel.arguments import declared_alignment
from kernel.ir.model import Instruction
from kernel.ir.types import PointerType, Type
from simulator.reference.causes import INEXACT, Grade
from simulator.reference.floating import in_classes
from simulator.reference.lanes import Array, Datum, LaneValues, leaves, width_of
from simulator.reference.resources import plain_pointer
from simulator.reference.state import State, operation

_FLOAT_CLASSES = {"snan": 1, "qnan": 2, "nan": 3, "all": 1023} | {
    sign + name: bits
    for rank, name in enumerate(("zero", "sub", "norm", "inf"))
    for sign, bits in (("n", 32 >> rank), ("p", 64 << rank), ("", (32 >> rank) | (64 << rank)))
}


@dataclass(frozen=True, slots=True)
class Claims:
    """What attributes or metadata claim about one value."""

    words: frozenset[str] = frozenset()
    align: int = 1
    dereferenceable: int = 0
    ranges: tuple[int, ...] = ()
    """Pairs of a first value and one past the last."""
    no_classes: int = 0


@lru_cache(1024)
def parse_attributes(text: str) -> Claims:
    def inside(name: str) -> str:
        found = re.search(rf"\b{name}\(([^)]*)\)", text)
        return found[1] if found else ""

    classes = 0
    for name in inside("nofpclass").split():
        classes |= _FLOAT_CLASSES.get(name, 0)
    return Claims(
        frozenset(re.sub(r'"[^"]*"|\([^)]*\)', " ", text).split()),
        declared_alignment(text) or 1,
        sum(map(int, re.findall(r"\d+", inside("dereferenceable")))),
        tuple(map(int, re.findall(r"(?<![i\d])-?\d+", inside("range")))),
        classes,
    )


def check_loaded(state: State, instruction: Instruction, value: Datum) -> Datum:
    """As `check_claims`, for the metadata of a load or a call."""
    metadata = instruction.metadata

    def numbers(kind: str) -> tuple[int, ...]:
        return tuple(state.module.metadata_integers(metadata[kind])) if kind in metadata else ()

    words = frozenset(kind[1:] for kind in metadata)
    claims = Claims(
        words, max(numbers("!align"), default=1), sum(numbers("!dereferenceable")), numbers("!range")
    )
    return check_claims(state, instruction, value, instruction.type, claims)


def check_claims(state: State, instruction: Instruction, value: Datum, type_: Type, claims: Claims) -> Datum:
    """The value, poisoned where a claim is false. An undefined value under `noundef` stops the run."""
    if isinstance(value, LaneValues):
        false = _false_claims(state, value, type_, claims)
        if false:
            value = LaneValues(
                value.data, value.poison, value.origin if false.keys() != {"range"} else 0, value.bounds
            )
        for name, where in false.items():
            state.spoil(instruction, value, where, f"poison from a false '{name}'")
    if "noundef" in claims.words or claims.dereferenceable:
        for leaf in leaves(value):
            if leaf.poison is not None:
                undefined = leaf.poison * ((leaf.poison > INEXACT) & (leaf.poison < Grade.UNPREDICTABLE))
                state.require_known(instruction, LaneValues(leaf.data, undefined), "marks as noundef")
    return value


def _false_claims(state: State, value: LaneValues, type_: Type, claims: Claims) -> dict[str, Array]:
    false: dict[str, Array] = {}
    if claims.ranges:
        size = width_of(type_)
        false["range"] = np.ones(value.data.shape, np.bool_)
        for low, high in zip(claims.ranges[::2], claims.ranges[1::2], strict=False):
            false["range"] = false["range"] & (
                size.wrap(value.data - (low & size.mask)) >= ((high - low) & size.mask)
            )
    if claims.no_classes:
        false["nofpclass"] = in_classes(value, type_, claims.no_classes)
    if "nonnull" in claims.words:
        false["nonnull"] = (value.origin_plane() == 0) & (value.data == 0)
    if isinstance(type_, PointerType):
        value = plain_pointer(state, value, type_.space)
    if claims.align > 1:
        known = state.each_root(value.origin, lambda root: root.align)
        false["align"] = (known < claims.align) | (value.data.astype(np.uint64) % claims.align != 0)
    if claims.dereferenceable:
        sizes = state.each_root(value.origin, lambda root: root.target.size)
        false["dereferenceable"] = (value.data > sizes) | (sizes - value.data < claims.dereferenceable)
    return false


@operation("llvm.trap")
def _trap(state: State, instruction: Instruction) -> None:
    raise state.invalid(instruction, state.lanes[0], "reaches llvm.trap")


@operation("llvm.assume")
def _assume(state: State, instruction: Instruction, condition: LaneValues) -> None:
    state.require_known(instruction, condition, "assumes")
    state.forbid(instruction, condition.data == 0, "assumes something that is false")
