"""Passes that narrow vectors."""

from functools import partial

from kernel.ir.model import CAST_OPCODES, FLOAT_OPCODES, INTEGER_OPCODES, Function, Instruction, Module
from kernel.ir.types import Type, VectorType
from kernel.ir.values import Aggregate, IntConstant, Keyword, Local, Value
from triage.reducer.edits import Edits, become, zero_of

_LANE_BY_LANE = (INTEGER_OPCODES | FLOAT_OPCODES | CAST_OPCODES - {"bitcast"}) | {
    *("load", "store", "phi", "select", "icmp", "fcmp", "freeze", "fneg", "extractelement", "insertelement")
}


def shorter(module: Module) -> Edits:
    """Keeps the first lane or the first half of vectors that flow into each other."""
    for function in module.functions.values():
        for group in _groups(function):
            length = max(each.length for each in _types(group[0]) if isinstance(each, VectorType))
            if all(map(_can_narrow, group)):
                for lanes in sorted({1, (length + 1) // 2} - {length}, reverse=True):
                    yield (group[0].line, lanes), partial(_narrow, group, lanes)


def _types(instruction: Instruction) -> list[Type]:
    return [instruction.type, *(operand.type for operand in instruction.operands)]


def _groups(function: Function) -> list[list[Instruction]]:
    groups: list[tuple[set[str], list[Instruction]]] = []
    for each in function.instructions():
        values = [*each.operands, *([each.result] if each.name else [])]
        vectors = [value for value in values if isinstance(value.type, VectorType)]
        if vectors:
            names, members = {value.name for value in vectors if isinstance(value, Local)}, [each]
            for group in [group for group in groups if group[0] & names]:
                groups.remove(group)
                names, members = names | group[0], group[1] + members
            groups.append((names, members))
    parameters = {parameter.name for parameter in function.parameters}
    return [members for names, members in groups if not names & parameters]


def _can_narrow(instruction: Instruction) -> bool:
    if instruction.opcode.endswith("element") and not isinstance(instruction.operands[-1], IntConstant):
        return False
    vectors = [operand for operand in instruction.operands if isinstance(operand.type, VectorType)]
    return instruction.opcode in _LANE_BY_LANE and all(
        isinstance(each, Local | Aggregate | Keyword) for each in vectors
    )


def _narrow(group: list[Instruction], lanes: int) -> None:
    for each in group:
        each.type = _narrow_type(each.type, lanes)
        each.operands = [_narrow_value(operand, lanes) for operand in each.operands]
        if each.opcode.endswith("element") and isinstance(index := each.operands[-1], IntConstant):
            each.operands[-1] = IntConstant(index.type, index.value % lanes)
            if lanes == 1:
                become(each, each.operands[-2])


def _narrow_type(type_: Type, lanes: int) -> Type:
    if not isinstance(type_, VectorType):
        return type_
    return type_.element if lanes == 1 else VectorType(lanes, type_.element)


def _narrow_value(value: Value, lanes: int) -> Value:
    type_ = _narrow_type(value.type, lanes)
    if isinstance(value, Aggregate) and isinstance(value.type, VectorType):
        return value.elements[0] if lanes == 1 else Aggregate(type_, value.elements[:lanes])
    if isinstance(value, Keyword):
        return (value.word == "zeroinitializer" and zero_of(type_)) or Keyword(type_, value.word)
    return Local(type_, value.name) if isinstance(value, Local) else value
