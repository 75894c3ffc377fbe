"""The rules of a frame. Waste breaks none of them.

LLVM may drop a variable that is never used, so most rules speak only of variables that the reference wrote.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from kernel.ir.layout import align_up
from kernel.ir.lds import MODULE_STRUCT, LdsVariable, kernel_struct
from oracle.layout.declared import DeclaredSize
from oracle.layout.frames import DYNAMIC, LdsSlot
from oracle.layout.lowered import LoweredKernel, Placed


class LayoutViolation(NamedTuple):
    """One way in which a frame breaks a rule."""

    rule: str
    detail: str


@dataclass(frozen=True, slots=True)
class KernelFacts:
    """All that is known of one kernel's LDS, for the rules to check."""

    kernel: str
    declared: DeclaredSize
    reachable: Sequence[LdsVariable]
    written: Sequence[LdsVariable] = ()
    observed: Mapping[str, int] = field(default_factory=dict)
    """The addresses that ran, as far as they are certain."""
    lowered: LoweredKernel | None = None
    went_wrong: bool = False


def slots_of(facts: KernelFacts) -> list[LdsSlot]:
    """The frame as well as it is known. What ran counts for more than what the pass said."""
    slots = {}
    for variable in facts.reachable:
        if variable.dynamic:
            slots[variable.name] = LdsSlot(variable.name, facts.declared.size, 0, variable.align, DYNAMIC)
    structs, guessed = facts.lowered.structs if facts.lowered else [], _guessed(facts)
    certain = [
        slot
        for each in structs
        for slot in _slots_as_run(each, facts.observed)
        if slot.variable not in guessed
    ]
    slots |= {slot.variable: slot for slot in certain}
    for struct in structs:
        guesses = [slot for slot in struct.slots if slot.variable in guessed]
        taken = [other.end for other in certain if any(_overlap(slot, other) for slot in guesses)]
        shift = align_up(max(slot.end for slot in certain), struct.align) - struct.address if taken else 0
        slots |= {slot.variable: replace(slot, address=slot.address + shift) for slot in guesses}
    for variable in facts.written:
        if variable.name in facts.observed:
            known = slots.get(variable.name) or LdsSlot(variable.name, 0, variable.size, variable.align)
            slots[variable.name] = replace(known, address=facts.observed[variable.name])
    return list(slots.values())


def _overlap(one: LdsSlot, other: LdsSlot) -> bool:
    return one.address < other.end and other.address < one.end


def _slots_as_run(struct: Placed, observed: Mapping[str, int]) -> Sequence[LdsSlot]:
    """LLVM 15 places what has no recorded address in the order of first use, so the run decides."""
    shifts = [observed[slot.variable] - slot.address for slot in struct.slots if slot.variable in observed]
    if struct.recorded or not shifts:
        return struct.slots
    return [replace(slot, address=slot.address + shifts[0]) for slot in struct.slots]


def violations(facts: KernelFacts) -> Iterator[LayoutViolation]:
    """The rules that a kernel's frame breaks. Causes come before their effects."""
    if facts.lowered:
        yield from _records(facts.lowered)
        yield from _membership(facts, facts.lowered)
    yield from _size(facts)
    yield from _placement(facts)
    if facts.lowered:
        yield from _agreement(facts, facts.lowered)


def _records(lowered: LoweredKernel) -> Iterator[LayoutViolation]:
    for struct in lowered.structs:
        if struct.recorded and struct.recorded != (struct.address, struct.address + 1):
            yield LayoutViolation(
                "absolute-symbol",
                f"!absolute_symbol of {struct.name} is {list(struct.recorded)}, "
                f"not the one address [{struct.address}, {struct.address + 1})",
            )
        if struct.name == MODULE_STRUCT and struct.address:
            yield LayoutViolation(
                "module-struct-address", f"{struct.name} is at byte {struct.address}, not at 0"
            )
    for variable in sorted(lowered.still_listed):
        yield LayoutViolation(
            "stale-reference", f"{variable} became a field, but a used list still names the original"
        )
    for name, user in lowered.foreign.items():
        yield LayoutViolation(
            "stale-reference", f"{user} refers to {name}, which is not in the kernel's frame"
        )


def _membership(facts: KernelFacts, lowered: LoweredKernel) -> Iterator[LayoutViolation]:
    homes = {slot.variable: struct.name for struct in lowered.structs for slot in struct.slots}
    for variable in facts.written:
        if not variable.dynamic and variable.name not in homes and variable.name not in lowered.loose:
            yield LayoutViolation(
                "no-space", f"the kernel writes {variable.name}, which has no place in its frame"
            )
        # The function may be one that never runs, so only a run that went wrong convicts it.
        elif variable.name in lowered.stranded and facts.went_wrong:
            yield LayoutViolation("no-space", f"a function uses {variable.name}, which has no address there")
    reachable = {variable.name for variable in facts.reachable}
    for name, home in homes.items():
        # Every kernel shares the module struct as a whole, whichever fields it reaches.
        if home == kernel_struct(facts.kernel) and name not in reachable:
            yield LayoutViolation(
                "unreachable-variable", f"the kernel's struct holds {name}, which it cannot reach"
            )


def _size(facts: KernelFacts) -> Iterator[LayoutViolation]:
    declared = facts.declared
    needed = sum(variable.size for variable in facts.written)
    if declared.size < needed:
        names = ", ".join(variable.name for variable in facts.written if variable.size)
        yield LayoutViolation(
            "too-small", f"the LDS size is {declared.size} bytes, but {names} need {needed}"
        )
    if declared.in_metadata not in (None, declared.size):
        yield LayoutViolation(
            "sizes-differ",
            f"the LDS size is {declared.size} in the descriptor and {declared.in_metadata} in the metadata",
        )


def _guessed(facts: KernelFacts) -> set[str]:
    """The fields of structs whose address neither the pass recorded nor the run showed."""
    unrecorded = [each for each in facts.lowered.structs if not each.recorded] if facts.lowered else []
    members = [{slot.variable for slot in struct.slots} for struct in unrecorded]
    return {name for names in members if names.isdisjoint(facts.observed) for name in names}


def _placement(facts: KernelFacts) -> Iterator[LayoutViolation]:
    written = {variable.name for variable in facts.written}
    slots = [slot for slot in slots_of(facts) if slot.part != DYNAMIC or slot.variable in written]
    # The reference does not say through which of the dynamic variables it wrote.
    dynamic_align = min((each.align for each in facts.reachable if each.dynamic), default=1)
    guessed = _guessed(facts)
    for slot in slots:
        align = dynamic_align if slot.part == DYNAMIC else slot.align
        if slot.address % align:
            yield LayoutViolation("misaligned", f"{slot} must be aligned to {align}")
        if slot.variable in written - guessed and slot.end > facts.declared.size:
            yield LayoutViolation(
                "too-small", f"the LDS size is {facts.declared.size} bytes, which leaves out {slot}"
            )
    static = [slot for slot in slots if slot.size and slot.variable not in guessed]
    for one, other in combinations(static, 2):
        if _overlap(one, other):
            yield LayoutViolation("overlap", f"{one} overlaps {other}")
    for dynamic in (slot for slot in slots if slot.part == DYNAMIC):
        for slot in static:
            if slot.variable in written and dynamic.address < slot.end:
                yield LayoutViolation("overlap", f"dynamic LDS {dynamic} does not lie behind {slot}")


def _agreement(facts: KernelFacts, lowered: LoweredKernel) -> Iterator[LayoutViolation]:
    said = {
        slot.variable: slot.address
        for each in lowered.structs
        for slot in _slots_as_run(each, facts.observed)
    }
    if lowered.dynamic_address is not None:
        said |= {variable.name: lowered.dynamic_address for variable in facts.written if variable.dynamic}
    for name, address in facts.observed.items():
        if said.get(name, address) != address:
            yield LayoutViolation(
                "address-differs",
                f"the pass put {name} at byte {said[name]}, but the code uses byte {address}",
            )
