"""Barriers and fences, and the races among the accesses that they leave unordered.

Two work-items' accesses are ordered only by a release fence, a barrier and an acquire fence, in that
order. R600 has no fences, and there the barrier alone orders LDS.
"""

import re
from operator import attrgetter

import numpy as np

from kernel.errors import InvalidCase
from kernel.ir.model import Instruction
from kernel.ir.types import GLOBAL, LDS
from simulator.memory import Access
from simulator.races import AgentsOf, Conflict, by_group, find_races
from simulator.reference.lanes import Array
from simulator.reference.objects import Object, Touch
from simulator.reference.state import State, operation

_GROUP_SCOPES = ("workgroup", "cluster", "agent", "")


def whole_groups(state: State, mask: Array) -> Array:
    """The lanes of the groups that lie in the mask entirely."""
    size = state.dispatch.group_size
    return mask.reshape(-1, size).all(1).repeat(size)


def require_convergent(state: State, instruction: Instruction) -> None:
    """In a strict case, raises InvalidCase unless each function called to get here is convergent.

    LLVM may copy any other call into the arms of a branch. Its own tests often omit the word.
    """
    for frame in state.frames[1:] if state.strict else ():
        if "convergent" not in frame.attributes.split():
            name = frame.facts.function.name
            raise InvalidCase(f"line {instruction.line}: this needs {name} to be marked convergent")


@operation("llvm.amdgcn.s.barrier", "llvm.r600.group.barrier")
def _barrier(state: State, instruction: Instruction) -> None:
    require_convergent(state, instruction)
    if state.lanes is not state.every_lane:
        action = "reaches a barrier that others of its group do not reach with it"
        state.forbid(instruction, ~whole_groups(state, state.mask), action)
    if state.target.is_r600:
        state.released[LDS][state.lanes] = state.serial
    for space in (LDS, GLOBAL):
        state.crossed[space][state.lanes] = state.released[space][state.lanes]
    if state.target.is_r600:
        _acquire(state, LDS)


@operation("fence")
def _fence(state: State, instruction: Instruction) -> None:
    for space in _fenced_spaces(state, instruction):
        if instruction.orderings[0] != "release":
            _acquire(state, space)
        if instruction.orderings[0] != "acquire":
            state.released[space][state.lanes] = state.serial


def _fenced_spaces(state: State, fence: Instruction) -> list[int]:
    scope = fence.scope or ""
    if scope.removesuffix("one-as").removesuffix("-") not in _GROUP_SCOPES:
        return []
    # LLVM waits for no LDS access at a fence that orders just one address space.
    spaces = [GLOBAL] if scope.endswith("one-as") else [GLOBAL, LDS]
    if node := fence.metadata.get("!mmra"):
        text = state.module.metadata.get(node, node)
        text += "".join(state.module.metadata.get(inner, "") for inner in re.findall(r"!\d+", text))
        if named := re.findall(r'"amdgpu-(?:synchronize-)?as", !"(\w+)"', text):
            return [space for space in spaces if ("local" if space == LDS else "global") in named]
    return spaces


def _acquire(state: State, space: int) -> None:
    crossed = state.crossed[space]
    arrived = crossed != 0 if state.lanes is state.every_lane else (crossed != 0) & state.mask
    count = np.count_nonzero(arrived)
    if not count:
        return
    everyone_since = int(crossed.min()) if count == state.count else 0
    for target in state.shared:
        if target.space != space or not target.unordered:
            continue
        if target.unordered[-1].access.serial < everyone_since:
            touches, target.unordered = target.unordered, []
        else:
            touches = _take_fenced_groups(state, target, arrived, crossed)
        _judge(state, target, touches)
    crossed[arrived] = 0


def _take_fenced_groups(state: State, target: Object, arrived: Array, crossed: Array) -> list[Touch]:
    """Removes the touches of each group that has not touched the object since its release."""
    fenced, earliest = arrived.copy(), crossed[arrived].min()
    for touch in reversed(target.unordered):
        if touch.access.serial < earliest:
            break
        fenced[touch.lanes[crossed[touch.lanes] <= touch.access.serial]] = False
    fenced = whole_groups(state, fenced)
    if not fenced.any():
        return []
    parts = [(touch, fenced[touch.lanes]) for touch in target.unordered]
    state.work += len(parts) * state.count
    target.unordered = [
        touch.only(~taken) if taken.any() else touch for touch, taken in parts if not taken.all()
    ]
    return [touch if taken.all() else touch.only(taken) for touch, taken in parts if taken.any()]


def judge_the_rest(state: State) -> None:
    """Looks for races among the accesses since the last barrier, and between groups."""
    across_groups: dict[Object, list[Touch]] = {}
    if state.dispatch.group_count > 1:
        for touch in state.journal:
            if touch.root.target.space == GLOBAL:
                across_groups.setdefault(touch.root.target, []).append(touch)
    for target in state.shared:
        _judge(state, target, target.unordered)
        if len(across_groups.get(target, ())) > len(target.unordered):
            _judge(state, target, across_groups[target], by_group(state.dispatch.group_size))


def _judge(
    state: State, target: Object, touches: list[Touch], agents_of: AgentsOf = attrgetter("agents")
) -> None:
    writes = [touch.access for touch in touches if touch.writes]
    if not writes or state.item_count == 1:
        return
    races = find_races([touch.access for touch in touches if not touch.writes], writes, agents_of)
    if races.write:
        raise _race(state, target, races.write, "writes")
    if races.reads:
        instructions = {touch.access: touch.instruction for touch in touches}
        for conflict in races.reads:
            instruction = instructions[conflict.access]
            if not instruction.orderings:
                raise _race(state, target, conflict, "reads")
            if instruction.opcode == "cmpxchg" or instruction.line in state.contested:
                raise _race(state, target, conflict, "updates")
            state.newly_contested.add(instruction.line)
    kinds: dict[object, list[Access]] = {}
    for touch in touches:
        if touch.commutes is not None:
            kinds.setdefault(touch.commutes, []).append(touch.access)
    earlier: list[Access] = []
    for accesses in kinds.values():
        for conflict in find_races(accesses, earlier, agents_of).reads:
            raise _race(state, target, conflict, "updates")
        earlier += accesses


def _race(state: State, target: Object, conflict: Conflict, verb: str) -> InvalidCase:
    apart = conflict.item // state.dispatch.group_size != conflict.writing_item // state.dispatch.group_size
    if verb == "updates":
        what, reason = "atomics whose order matters", ""
    elif apart:
        what, reason = "a data race", ", and nothing orders two groups"
    else:
        barrier = "barrier" if state.target.is_r600 else "release fence, barrier and acquire fence"
        what, reason = "a data race", f", with no {barrier} between them"
    return InvalidCase(
        f"line {conflict.access.line}: {what}: {state.who(conflict.item)} {verb} byte"
        f" {conflict.offset % target.size} of {target.name}, which {state.who(conflict.writing_item)}"
        f" writes on line {conflict.write.line}{reason}"
    )
