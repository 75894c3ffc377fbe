"""Folds what an edit has made trivial, which saves a test of the predicate for each such instruction."""

import operator
from collections.abc import Callable

from kernel.ir.model import Instruction
from kernel.ir.types import IntType
from kernel.ir.values import Aggregate, FloatConstant, IntConstant, Keyword, Value
from triage.reducer.edits import zero_of

_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
_ZERO_ON_EITHER_SIDE_IS_NEUTRAL = ("add", "or", "xor")
_ZERO_ON_THE_RIGHT_IS_NEUTRAL = (*_ZERO_ON_EITHER_SIDE_IS_NEUTRAL, "sub", "shl", "lshr", "ashr")
_ZERO_ON_THE_LEFT_STAYS = (
    *("mul", "and", "shl", "lshr", "ashr", "udiv", "urem", "sdiv", "srem", "extractelement"),
    *("trunc", "zext", "sext", "bitcast", "fpext", "fptrunc", "uitofp", "sitofp", "fptoui", "fptosi"),
)


def signed(value: int, bits: int) -> int:
    """The value wrapped to a signed integer of that width, except that an i1 is 0 or 1."""
    half = 1 << bits - 1
    return value & 1 if bits == 1 else (value + half) % (2 * half) - half


def _is_zero(value: Value) -> bool:
    if isinstance(value, Aggregate):
        return all(map(_is_zero, value.elements))
    return value in (
        IntConstant(value.type, 0),
        FloatConstant(value.type, 0),
        Keyword(value.type, "zeroinitializer"),
    )


def folded(instruction: Instruction) -> Value | None:
    """The value that the instruction plainly equals, if there is one."""
    opcode, operands, type_ = instruction.opcode, instruction.operands, instruction.type
    if not operands or instruction.name is None:
        return None
    first, last = operands[0], operands[-1]
    if opcode == "phi":
        others = {each for each in operands if each != instruction.result}
        return others.pop() if len(others) == 1 else None
    if opcode == "select" and (isinstance(first, IntConstant) or operands[1] == last):
        return last if _is_zero(first) else operands[1]
    if opcode == "getelementptr" and first.type == type_ and all(map(_is_zero, operands[1:])):
        return first
    if opcode in _ZERO_ON_THE_RIGHT_IS_NEUTRAL and _is_zero(last):
        return first
    if opcode in _ZERO_ON_EITHER_SIDE_IS_NEUTRAL and _is_zero(first):
        return last
    if (opcode in _ZERO_ON_THE_LEFT_STAYS and _is_zero(first)) or (
        opcode in ("mul", "and") and _is_zero(last)
    ):
        return zero_of(type_)
    if isinstance(type_, IntType) and isinstance(first, IntConstant) and isinstance(last, IntConstant):
        number = _evaluate(opcode, first, last.value)
        return None if number is None else IntConstant(type_, signed(number, type_.bits))
    return None


def _evaluate(opcode: str, left: IntConstant, right: int) -> int | None:
    assert isinstance(left.type, IntType)
    bits = left.type.bits
    unsigned = left.value % (1 << bits)
    if opcode in _ARITHMETIC:
        return _ARITHMETIC[opcode](left.value, right)
    if opcode in ("shl", "lshr") and 0 <= right < bits:
        return unsigned << right if opcode == "shl" else unsigned >> right
    if opcode == "sext":
        return -unsigned if bits == 1 else signed(unsigned, bits)
    return unsigned if opcode in ("zext", "trunc") else None
