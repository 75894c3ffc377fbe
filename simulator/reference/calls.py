"""The boundary of a function: what its parameters claim, and what a call must match."""

import re
from functools import lru_cache

import numpy as np

from kernel.errors import InvalidCase
from kernel.ir.model import Function, Instruction
from kernel.ir.types import PRIVATE, PointerType
from simulator.memory import Memory
from simulator.reference.access import allocate, locate, read, write
from simulator.reference.aliasing import is_invariant
from simulator.reference.attributes import check_claims, parse_attributes
from simulator.reference.known_attributes import require_known
from simulator.reference.lanes import Datum, LaneValues, leaves
from simulator.reference.objects import Object, Promise, Root
from simulator.reference.state import State
from simulator.reference.waves import varies_in_a_wave

_ABI_WORDS = frozenset(("inreg", "signext", "zeroext", "byval"))
_OLD_EFFECTS = {"readnone": "none", "readonly": "read", "writeonly": "write"}


def _convention(prefix: str) -> list[str]:
    return [
        word for word in re.findall(r"\b(?:\w+cc|amdgpu_\w+|spir_\w+|cc ?\d+)\b", prefix) if word != "ccc"
    ]


def check_signature(call: Instruction, callee: Function) -> None:
    """Raises InvalidCase unless the call matches the callee's signature."""
    types = [parameter.type for parameter in callee.parameters]
    given = [call.prefix, *(call.operand_attributes or [""] * len(call.operands))]
    wanted = [callee.prefix, *(parameter.attributes for parameter in callee.parameters)]
    fits = types == [operand.type for operand in call.operands] and call.type == callee.return_type
    if fits and _convention(call.prefix) == _convention(callee.prefix) and not callee.is_kernel:
        pairs = [
            [parse_attributes(text).words & _ABI_WORDS for text in pair]
            for pair in zip(given, wanted, strict=True)
        ]
        # A direct call inherits the callee's attributes.
        if all(ours <= theirs if call.callee_name else ours == theirs for ours, theirs in pairs):
            return
    raise InvalidCase(
        f"line {call.line}: the call does not match the signature of {callee.name} (line {callee.line})"
    )


def bind_parameters(
    state: State, call: Instruction, function: Function, values: list[Datum]
) -> list[Promise]:
    """Puts the arguments into the newest frame, and gives the promises of its parameters."""
    require_known(state.frames[-1].attributes, function.name)
    promises = []
    for position, (parameter, value) in enumerate(zip(function.parameters, values, strict=True)):
        if parameter.attributes:
            require_known(parameter.attributes, parameter.name)
            claims = parse_attributes(parameter.attributes)
            words = claims.words
            if "byval" in words and not function.is_kernel:
                assert isinstance(value, LaneValues) and parameter.pointee is not None
                size = state.layout.size(parameter.pointee)
                raw = read(state, call, locate(state, call, position, value, size, 1, False), size)
                value = allocate(
                    state, parameter.name, size, max(claims.align, state.layout.align(parameter.pointee))
                )
                write(state, call, locate(state, call, position, value, size, 1, True), raw)
            value = check_claims(state, call, value, parameter.type, claims)
            if "inreg" in words and not function.is_kernel:
                action = f"passes another value for the inreg {parameter.name} than the rest of its wave"
                state.forbid(call, varies_in_a_wave(state, value), action)
            if isinstance(parameter.type, PointerType) and words & {
                "noalias",
                "readonly",
                "writeonly",
                "readnone",
            }:
                assert isinstance(value, LaneValues)
                may_read, may_write = (not words & {word, "readnone"} for word in ("writeonly", "readonly"))
                promises.append(
                    Promise(parameter.name, function.line, "noalias" in words, may_read, may_write)
                )
                value = _promised(state, value, promises[-1])
        state.frames[-1].values[parameter.name] = value
    return promises


def _promised(state: State, pointer: LaneValues, promise: Promise) -> LaneValues:
    def bind(root: Root) -> Root:
        return root._replace(promises=(*(each for each in root.promises if each.holds), promise))

    return LaneValues(pointer.data, pointer.poison, state.derive(pointer.origin, bind))


@lru_cache(256)
def _allowed_effects(attributes: str) -> tuple[str, str]:
    """What a function may do through its arguments, and to other memory: none, read, write or readwrite."""
    if found := re.search(r"\bmemory\(([^)]*)\)", attributes):
        effects = dict(re.findall(r"(?:(\w+): *)?(\w+)", found[1]))
        return effects.get("argmem", effects.get("", "none")), effects.get("", "none")
    words = set(attributes.split())
    effect = next((_OLD_EFFECTS[word] for word in words & _OLD_EFFECTS.keys()), "readwrite")
    return effect, "none" if "argmemonly" in words else effect


def check_effects(state: State, arguments: list[Datum], start: int) -> None:
    """Checks a function's accesses against the memory effects that its attributes allow.

    It is that of the newest frame, whose touches are in the journal from `start` on.
    """
    frame = state.frames[-1]
    through_arguments, elsewhere = _allowed_effects(frame.attributes)
    if through_arguments == elsewhere == "readwrite":
        return
    origins = {origin for value in arguments for leaf in leaves(value) for origin in np.unique(leaf.origin)}
    given = {state.roots[origin].target for origin in origins}
    for touch in state.journal[start:]:
        target, effect = touch.root.target, "write" if touch.writes else "read"
        allowed = elsewhere + through_arguments * (target in given)
        if effect not in allowed and target.memory.shared and (touch.writes or not is_invariant(touch)):
            function = frame.facts.function
            action = (
                f"{effect}s {target.name}, against the attributes of {function.name} (line {function.line})"
            )
            raise state.invalid(touch.instruction, touch.lanes[0], action)


def free_stack(state: State, stack: list[Object]) -> None:
    """Ends the life of stack objects, and gives up their memory."""
    nobody = np.zeros(state.count, np.bool_)
    for target in stack:
        assert target.space == PRIVATE
        state.spend(-3 * len(target.memory.bytes.flat))
        target.memory = Memory.blank(target.name, 1, 0, shared=False)
        target.alive, target.causes, target.tags = nobody, None, None
        target.starts = state.every_lane
