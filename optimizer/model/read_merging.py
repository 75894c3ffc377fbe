"""Read merging: two LDS reads with one base meet where the second stands.

The first read moves down, and takes along whatever uses its value. Neighbours in memory become one vector
load. IR has no read with two addresses, so other pairs end up side by side, which LLVM makes a ds_read2.
"""

from enum import StrEnum

from kernel.ir.layout import DataLayout
from kernel.ir.lds import LdsUse
from kernel.ir.model import Function, Instruction, Module
from kernel.ir.types import I32, LDS, VOID, FloatType, IntType, PointerType, VectorType
from kernel.ir.values import GlobalRef, IntConstant, Local
from optimizer.model.addresses import Addresses, Span

_SYNCHRONIZING = ("fence", "atomicrmw", "cmpxchg")
_TARGET_INTRINSICS = ("@llvm.amdgcn.", "@llvm.r600.")


class MergeFault(StrEnum):
    """A mistake that the model of read merging can be told to make."""

    READ_PAST_ALIASING_STORE = "read-past-aliasing-store"
    READ_PAST_BARRIER = "read-past-barrier"
    COMPANIONS_UNCHECKED = "companions-unchecked"
    PARTIAL_OVERLAP_MISSED = "partial-overlap-missed"
    OTHER_BASE_TRUSTED = "other-base-trusted"
    VECTOR_HALVES_SWAPPED = "vector-halves-swapped"


def merge_reads(module: Module, layout: DataLayout, fault: MergeFault | None = None) -> int:
    """Merges pairs of LDS reads in place, and returns the number of pairs."""
    separate = {name for name, variable in LdsUse(module, layout).variables.items() if not variable.dynamic}
    return sum(_Merger(function, layout, separate, fault).run() for function in module.functions.values())


class _Merger:
    def __init__(self, function: Function, layout: DataLayout, separate: set[str], fault: MergeFault | None):
        self.function, self.separate, self.fault = function, separate, fault
        addresses = Addresses(function, layout)
        accesses = [each for each in function.instructions() if each.opcode in ("load", "store")]
        self.spans = {access: addresses.span(access) for access in accesses}
        self.unpaired = {each for each in accesses if self.is_lds_read(each)}

    def is_lds_read(self, access: Instruction) -> bool:
        return access.opcode == "load" and self.spans[access].space == LDS and not _synchronizes(access)

    def run(self) -> int:
        pairs = 0
        for block in self.function.blocks:
            for first in block.instructions[:]:
                pairs += first in self.unpaired and self.pair(block.instructions, first)
        return pairs

    def pair(self, code: list[Instruction], first: Instruction) -> bool:
        start = code.index(first)
        moving, moving_names = [first], {first.name}
        staying: list[Instruction] = []
        for end, later in enumerate(code[start + 1 : -1], start + 2):
            if any(isinstance(value, Local) and value.name in moving_names for value in later.uses):
                moving.append(later)
                moving_names.add(later.name)
                continue
            checked = moving[:1] if self.fault is MergeFault.COMPANIONS_UNCHECKED else moving
            if any(self.must_precede(each, later) for each in checked):
                return False
            if (
                later in self.unpaired
                and self.spans[first].distance_to(self.spans[later])
                and later.type == first.type
            ):
                self.unpaired -= {first, later}
                code[start:end] = [*staying, *self.merged(first, later), *moving[1:]]
                return True
            staying.append(later)
        return False

    def must_precede(self, one: Instruction, other: Instruction) -> bool:
        """Two reads may always swap, even of one address."""
        if _synchronizes(one) or _synchronizes(other):
            if self.fault is MergeFault.READ_PAST_BARRIER and _is_barrier(other):
                return False
            return all(each in self.spans or _synchronizes(each) for each in (one, other))
        if one not in self.spans or other not in self.spans or "store" not in (one.opcode, other.opcode):
            return False
        if self.fault is MergeFault.READ_PAST_ALIASING_STORE and one.opcode == "load":
            return False
        return self.may_alias(self.spans[one], self.spans[other])

    def may_alias(self, one: Span, other: Span) -> bool:
        distance = one.distance_to(other)
        if distance is not None:
            if self.fault is MergeFault.PARTIAL_OVERLAP_MISSED:
                return distance == 0
            return -other.size < distance < one.size
        if self.fault is MergeFault.OTHER_BASE_TRUSTED:
            return False
        variables = {span.root.name for span in (one, other) if isinstance(span.root, GlobalRef)}
        return one.may_share_space(other) and len(variables & self.separate) < 2

    def merged(self, first: Instruction, second: Instruction) -> list[Instruction]:
        span = self.spans[first]
        distance = span.distance_to(self.spans[second]) or 0
        whole_bytes = isinstance(first.type, IntType | FloatType) and first.type.bits in (8, 16, 32, 64)
        if abs(distance) != span.size or not whole_bytes:
            return [first, second]
        low, high = (first, second) if distance > 0 else (second, first)
        name = f"%pair.{len(self.spans)}"
        wide = Instruction(
            "load", VectorType(2, first.type), name, low.operands, align=low.align or span.size
        )
        lower = self.spans[low]
        self.spans[wide] = Span(LDS, lower.root, lower.terms, lower.offset, 2 * lower.size)
        halves = (first, second) if self.fault is MergeFault.VECTOR_HALVES_SWAPPED else (low, high)
        return [wide] + [
            Instruction("extractelement", half.type, half.name, [wide.result, IntConstant(I32, index)])
            for index, half in enumerate(halves)
        ]


def _is_barrier(instruction: Instruction) -> bool:
    return instruction.opcode == "fence" or "barrier" in (instruction.callee_name or "")


def _synchronizes(instruction: Instruction) -> bool:
    """No access may cross it: a barrier, an atomic, a volatile access, or a call that may hold one."""
    if instruction.opcode != "call":
        return instruction.opcode in _SYNCHRONIZING or not {"atomic", "volatile"}.isdisjoint(
            instruction.flags
        )
    callee = instruction.callee_name or ""
    takes_pointer = any(isinstance(operand.type, PointerType) for operand in instruction.operands)
    is_arithmetic = callee.startswith("@llvm.") and not callee.startswith(_TARGET_INTRINSICS)
    return not is_arithmetic or takes_pointer or instruction.type == VOID
