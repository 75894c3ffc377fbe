"""Addresses as a base and a constant offset, by which read merging pairs reads and rules out aliasing."""

from collections import Counter
from dataclasses import dataclass

from kernel.ir.layout import DataLayout
from kernel.ir.model import Function, Instruction
from kernel.ir.types import FLAT, I32, LDS, ArrayType, PointerType, StructType, VectorType
from kernel.ir.values import ConstantExpression, IntConstant, Local, Value

_WRAP = 1 << 32
_MAX_DEPTH = 12

_Sum = Counter[Value | None]
"""A factor for each value. The factor of None is the constant."""


@dataclass(frozen=True, slots=True)
class Span:
    """The bytes that a load or a store touches: `root + terms + offset`, modulo 2**32."""

    space: int
    root: Value
    terms: frozenset[tuple[Value | None, int]]
    offset: int
    size: int

    def distance_to(self, other: "Span") -> int | None:
        """The bytes from this span's start to the other's; None unless the two have one base."""
        if (self.root, self.terms) != (other.root, other.terms):
            return None
        return (other.offset - self.offset + _WRAP // 2) % _WRAP - _WRAP // 2

    def may_share_space(self, other: "Span") -> bool:
        return FLAT in (self.space, other.space) or (self.space == LDS) == (other.space == LDS)


class Addresses:
    """Works out the span of bytes that a load or a store touches."""

    def __init__(self, function: Function, layout: DataLayout) -> None:
        self._layout = layout
        self._definitions = {each.name: each for each in function.instructions() if each.name}

    def span(self, access: Instruction) -> Span:
        pointer = access.operands[-1]
        assert isinstance(pointer.type, PointerType)
        size = self._layout.store_size(access.type if access.opcode == "load" else access.operands[0].type)
        space, total = pointer.type.space, _Sum()
        while space == LDS and (step := self._definition(pointer)) and step.opcode == "getelementptr":
            pointer = step.operands[0]
            total.update(self._stride(step))
        offset = total.pop(None, 0)
        return Span(space, pointer, frozenset(term for term in total.items() if term[1]), offset, size)

    def _definition(self, value: Value) -> Instruction | ConstantExpression | None:
        if isinstance(value, Local):
            return self._definitions.get(value.name)
        return value if isinstance(value, ConstantExpression) else None

    def _stride(self, step: Instruction | ConstantExpression) -> _Sum:
        assert step.source_type is not None
        type_, total = step.source_type, _Sum()
        for position, index in enumerate(step.operands[1:]):
            if position and isinstance(type_, StructType) and isinstance(index, IntConstant):
                total[None] += self._layout.offsets(type_)[index.value]
                type_ = type_.fields[index.value]
                continue
            if position and isinstance(type_, ArrayType | VectorType):
                type_ = type_.element
            total.update(self._sum(index, self._layout.size(type_), _MAX_DEPTH))
        return total

    def _sum(self, value: Value, factor: int, depth: int) -> _Sum:
        """Looks only through i32 arithmetic, which wraps just as an LDS address does."""
        if isinstance(value, IntConstant) and value.type == I32:
            return _Sum({None: value.value * factor})
        source = self._definition(value)
        if source and depth and value.type == I32 and source.opcode in ("add", "mul", "shl"):
            left, right = source.operands
            if source.opcode == "add":
                total = self._sum(left, factor, depth - 1)
                total.update(self._sum(right, factor, depth - 1))
                return total
            if isinstance(right, IntConstant):
                scale = right.value if source.opcode == "mul" else 1 << right.value % 32
                return self._sum(left, factor * scale, depth - 1)
        return _Sum({value: factor})
