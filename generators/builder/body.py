"""The function being written: its lines, the values in scope, and where control stands."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from generators.builder.memory import Phase, SafePlace, SharingRegion
from generators.builder.unit import TranslationUnit
from generators.builder.values import I32, Type, Typed, Value


class Context(NamedTuple):
    """Where control stands: how deeply it is nested, and which work-items get there."""

    depth: int = 0
    together: bool = True
    """The whole group gets here, equally often, so a barrier is allowed."""
    looping: bool = False
    leading: bool = False
    """Only the group's leader gets here."""


class Body:
    """A function that is being written."""

    input: SharingRegion
    item: Value
    """The work-item's number within its group."""
    group: Value
    """The group's number in the grid. Only a kernel has it."""

    def __init__(self, unit: TranslationUnit, context: Context) -> None:
        self.unit = unit
        self.draw = unit.draw
        self.pick = unit.pick
        self.maybe = unit.pick.maybe
        self.context = context
        self.allocas: list[str] = []
        self.lines: list[str] = []
        self.block = "%entry"
        self.interleaved_blocks: set[str] = set()
        """Those that have their `iglp.opt`."""
        self.phase = Phase({})
        self.values: list[Value] = []
        self.owed: list[Value] = []
        """Values that have yet to reach the output."""
        self.known: dict[object, SafePlace] = {}
        """Pointers computed earlier that are still in scope."""
        self.checksum = "0"
        self.results: SafePlace | None = None
        """What is left of this work-item's part of the output; a called function has none."""
        self.parameters: list[str] | None = None
        """Those of a kernel, which a statement may add to."""
        self._names = 0

    def fresh(self, stem: str = "v") -> str:
        self._names += 1
        return f"%{stem}{self._names}"

    def do(self, instruction: str) -> None:
        self.lines.append("  " + instruction)

    def emit(self, instruction: str) -> str:
        self._names += 1
        name = f"%v{self._names}"
        self.lines.append(f"  {name} = {instruction}")
        return name

    def binary(self, operator: str, left: Value, right: Value | int) -> Value:
        if isinstance(right, int):
            return Value(self.emit(f"{operator} {left}, {left.type.splat(right)}"), left.type, left.uniform)
        return Value(self.emit(f"{operator} {left}, {right.name}"), left.type, left.uniform and right.uniform)

    def cast(self, operator: str, value: Value, type: Type) -> Value:
        if value.type is type:
            return value
        return Value(self.emit(f"{operator} {value} to {type.text}"), type, value.uniform)

    def resize(self, value: Value, type: Type, extension: str = "zext") -> Value:
        return self.cast("trunc" if type.bits < value.type.bits else extension, value, type)

    def extract(self, vector: Value, lane: int) -> Value:
        if vector.type.lanes == 1:
            return vector
        return Value(self.emit(f"extractelement {vector}, i32 {lane}"), vector.type.element, vector.uniform)

    def intrinsic(
        self, result: object, name: str, *arguments: Typed, flags: str = "", metadata: str = ""
    ) -> str:
        """Declares and calls `llvm.NAME`. `flags` are fast-math flags, each with a space after it."""
        types = ", ".join(str(argument.type) for argument in arguments)
        self.unit.declarations[name] = f"declare {result} @llvm.{name}({types})"
        call = f"call {flags}{result} @llvm.{name}({', '.join(map(str, arguments))}){metadata}"
        if result != "void":
            return self.emit(call)
        self.do(call)
        return ""

    def alloca(self, stem: str, type: str, align: int) -> str:
        name = self.fresh(stem)
        self.allocas.append(f"  {name} = alloca {type}, align {align}, addrspace(5)")
        return name

    def start_block(self, label: str) -> None:
        self.lines += ("", f"{label[1:]}:")
        self.block = label

    def offer(self, value: Value) -> Value:
        """Lets later statements use the value."""
        self.values.append(value)
        return value

    def owe(self, value: Value) -> Value:
        """Offers the value, and sees to it that it reaches the output."""
        self.owed.append(value)
        return self.offer(value)

    def take_over(self, value: Value) -> Value:
        """The caller takes over the duty of getting the value to the output."""
        if value in self.owed:
            self.owed.remove(value)
        return value

    def checksum_value(self) -> Value:
        return Value(self.checksum, I32)

    @contextmanager
    def scope(self, context: Context) -> Iterator[None]:
        """Code that does not dominate what follows it: nothing that it defines stays on offer."""
        outer, values, known = self.context, len(self.values), len(self.known)
        self.context = context
        yield
        self.context = outer
        del self.values[values:]
        while len(self.known) > known:
            self.known.popitem()

    def finish(self, signature: str, metadata: str = "") -> None:
        head = f"define {signature}{self.unit.shared_attributes()}{metadata} {{"
        self.unit.functions.append("\n".join((head, "entry:", *self.allocas, *self.lines, "}")))
