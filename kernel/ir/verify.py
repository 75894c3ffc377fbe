"""Checks what the reference relies on: operands of the right types, and sound control flow."""

from collections import Counter
from collections.abc import Callable

from kernel.errors import Unreadable
from kernel.ir.model import FLOAT_OPCODES, INTEGER_OPCODES, TERMINATORS, Function, Instruction
from kernel.ir.types import (
    I1,
    I32,
    VOID,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
    scalar_of,
    shaped_like,
)
from kernel.ir.values import IntConstant, Local

Rule = Callable[[Instruction], bool]


def _holds(kind: type | tuple[type, ...]) -> Rule:
    return lambda each: isinstance(scalar_of(each.operands[0].type), kind)


def _cast(source_kind: type, result_kind: type, growth: int = 0) -> Rule:
    def rule(each: Instruction) -> bool:
        source, result = scalar_of(each.operands[0].type), scalar_of(each.type)
        if not (isinstance(source, source_kind) and isinstance(result, result_kind)):
            return False
        if growth and (_width(result) - _width(source)) * growth <= 0:
            return False
        return shaped_like(each.operands[0].type, result) == each.type

    return rule


def _width(type_: Type) -> int:
    if isinstance(type_, VectorType):
        return type_.length * _width(type_.element)
    return type_.bits if isinstance(type_, IntType | FloatType) else 0


def _bitcast(each: Instruction) -> bool:
    return each.type == each.operands[0].type or _width(each.type) == _width(each.operands[0].type) > 0


def _select(each: Instruction) -> bool:
    condition, _, second = each.operands
    return second.type == each.type and condition.type in (I1, shaped_like(each.type, I1))


def _getelementptr(each: Instruction) -> bool:
    if not isinstance(scalar_of(each.operands[0].type), PointerType):
        return False
    inside = each.source_type
    for position, index in enumerate(each.operands[1:]):
        if not isinstance(scalar_of(index.type), IntType):
            return False
        if position and isinstance(inside, StructType):
            if not (isinstance(index, IntConstant) and 0 <= index.value < len(inside.fields)):
                return False
            inside = inside.fields[index.value]
        elif position:
            if not isinstance(inside, ArrayType | VectorType):
                return False
            inside = inside.element
    return True


def _points(position: int) -> Rule:
    return lambda each: isinstance(each.operands[position].type, PointerType)


def _element(each: Instruction) -> bool:
    vector, *inserted, index = (operand.type for operand in each.operands)
    return (
        isinstance(vector, VectorType) and isinstance(index, IntType) and inserted in ([], [vector.element])
    )


def _shuffle(each: Instruction) -> bool:
    first, second, mask = each.operands
    if not (isinstance(first.type, VectorType) and first.type == second.type):
        return False
    return isinstance(mask.type, VectorType) and mask.type.element == I32 and not isinstance(mask, Local)


def _switch(each: Instruction) -> bool:
    selector, *cases = each.operands
    fitting = {case for case in cases if isinstance(case, IntConstant) and case.type == selector.type}
    return isinstance(selector.type, IntType) and len(fitting) == len(cases)


_RULES: dict[str, Rule] = {
    **dict.fromkeys(INTEGER_OPCODES, _holds(IntType)),
    **dict.fromkeys(FLOAT_OPCODES | {"fneg", "fcmp"}, _holds(FloatType)),
    **dict.fromkeys(("zext", "sext"), _cast(IntType, IntType, 1)),
    **dict.fromkeys(("fptoui", "fptosi"), _cast(FloatType, IntType)),
    **dict.fromkeys(("uitofp", "sitofp"), _cast(IntType, FloatType)),
    **dict.fromkeys(("ptrtoint", "ptrtoaddr"), _cast(PointerType, IntType)),
    **dict.fromkeys(("load", "atomicrmw"), _points(0)),
    **dict.fromkeys(("extractelement", "insertelement"), _element),
    "icmp": _holds((IntType, PointerType)),
    "trunc": _cast(IntType, IntType, -1),
    "fpext": _cast(FloatType, FloatType, 1),
    "fptrunc": _cast(FloatType, FloatType, -1),
    "inttoptr": _cast(IntType, PointerType),
    "addrspacecast": _cast(PointerType, PointerType),
    "bitcast": _bitcast,
    "select": _select,
    "getelementptr": _getelementptr,
    "store": _points(1),
    "cmpxchg": lambda each: _points(0)(each) and each.operands[1].type == each.operands[2].type,
    "shufflevector": _shuffle,
    "br": lambda each: not each.operands or each.operands[0].type == I1,
    "switch": _switch,
}


def verify_operands(instruction: Instruction) -> None:
    """Raises Unreadable if the operands do not suit the opcode."""
    rule = _RULES.get(instruction.opcode)
    if rule is not None and not rule(instruction):
        raise Unreadable(f"line {instruction.line}: the operands do not suit {instruction.opcode}")


def verify_flow(function: Function) -> None:
    """Raises Unreadable for a branch to a wrong label, or a phi that does not fit its block."""
    predecessors: dict[str, Counter[str]] = {block.name: Counter() for block in function.blocks}
    for block in function.blocks:
        last = block.instructions[-1]
        assert last.opcode in TERMINATORS
        for label in last.labels:
            if label not in predecessors or label == function.blocks[0].name:
                raise Unreadable(f"line {last.line}: {label} is no block that a branch can go to")
            predecessors[label][block.name] += 1
        if (
            last.opcode == "ret"
            and (last.operands[0].type if last.operands else VOID) != function.return_type
        ):
            raise Unreadable(f"line {last.line}: {function.name} returns {function.return_type}")
    for block in function.blocks:
        on_top = True
        for each in block.instructions:
            if each.opcode != "phi":
                on_top = False
            elif not on_top or Counter(each.labels) != predecessors[block.name]:
                raise Unreadable(
                    f"line {each.line}: a phi stands first in its block and has one value per predecessor"
                )
