"""Operands. They are immutable and refer to definitions by name, so edits need no lists of uses."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from kernel.ir.types import Type


class Local(Struct, frozen=True):
    """A use of a value that the function defines."""

    type: Type
    name: str
    """Such as `%x`: a parameter or an instruction's result."""


class GlobalRef(Struct, frozen=True):
    """A use of a global's name."""

    type: Type
    name: str
    """Such as `@table`: the address of a variable or a function."""


class IntConstant(Struct, frozen=True):
    """A scalar integer constant."""

    type: Type
    value: int
    """Signed when read, except that `true` is 1. Any value that is equal modulo 2**bits may be written."""


class FloatConstant(Struct, frozen=True):
    """A scalar floating-point constant, held as its bits."""

    type: Type
    bits: int


class Keyword(Struct, frozen=True):
    """A constant that is spelt as one word."""

    type: Type
    word: str
    """`null`, `zeroinitializer`, `undef` or `poison`."""


class Aggregate(Struct, frozen=True):
    """A constant vector, array or struct. Strings and splats are read as their elements."""

    type: Type
    elements: "tuple[Value, ...]"


class ConstantExpression(Struct, frozen=True):
    """An operation on constants. The fields mean what they do in an `Instruction`."""

    type: Type
    opcode: str
    operands: "tuple[Value, ...]"
    flags: tuple[str, ...] = ()
    source_type: Type | None = None
    predicate: str | None = None


class Verbatim(Struct, frozen=True):
    """An operand kept as text: metadata, or inline assembly as a callee."""

    type: Type
    text: str


Value: TypeAlias = (
    Local | GlobalRef | IntConstant | FloatConstant | Keyword | Aggregate | ConstantExpression | Verbatim
)


def walk(value: Value) -> Iterator[Value]:
    """The value and everything nested in it."""
    yield value
    if isinstance(value, Aggregate | ConstantExpression):
        for part in value.elements if isinstance(value, Aggregate) else value.operands:
            yield from walk(part)


def rewrite(value: Value, change: Callable[[Value], Value]) -> Value:
    """Applies `change` to everything nested in the value, innermost first, and then to the value."""
    if isinstance(value, Aggregate):
        value = replace(value, elements=tuple(rewrite(part, change) for part in value.elements))
    elif isinstance(value, ConstantExpression):
        value = replace(value, operands=tuple(rewrite(part, change) for part in value.operands))
    return change(value)
