"""What the passes share. An edit only marks or rewrites instructions in place; `sweep` does the rest."""

from collections.abc import Callable, Hashable, Iterator
from typing import TypeAlias

from kernel.ir.graphs import locals_in
from kernel.ir.model import Function, Instruction, Module
from kernel.ir.types import FloatType, IntType, Type, VectorType
from kernel.ir.values import FloatConstant, IntConstant, Keyword, Local, Value

Edit: TypeAlias = Callable[[], object]
Edits: TypeAlias = Iterator[tuple[Hashable, Edit]]
"""Each edit has a key that finds it again in a copy of the module, also after other edits."""
Pass: TypeAlias = Callable[[Module], Edits]

COPY, DELETED = "(copy)", "(deleted)"


def become(instruction: Instruction, value: Value) -> None:
    """Marks the instruction as a copy of the value, which `sweep` then puts in its place."""
    instruction.opcode, instruction.operands, instruction.callee = COPY, [value], None


def delete(instruction: Instruction) -> None:
    """Marks the instruction for `sweep` to remove."""
    instruction.opcode, instruction.operands, instruction.callee = DELETED, [], None


def set_operand(instruction: Instruction, index: int, value: Value) -> None:
    instruction.operands[index] = value


def instructions_of(module: Module) -> Iterator[Instruction]:
    for function in module.functions.values():
        yield from function.instructions()


def used_names(function: Function) -> set[str]:
    """The names of the local values that some instruction uses."""
    return {name for each in function.instructions() for name in locals_in(each)}


def ancestors(instruction: Instruction, defined: dict[str, Instruction]) -> list[Instruction]:
    """What the instruction is computed from, nearest first. It stops at phis, so all of them dominate it."""
    found, seen = [instruction], {instruction.name}
    for each in found:
        for use in () if each.opcode == "phi" else each.operands:
            if isinstance(use, Local) and use.name in defined and use.name not in seen:
                seen.add(use.name)
                found.append(defined[use.name])
    return found[1:]


def zero_of(type_: Type) -> Value | None:
    """The zero of a type, if it has one. Pointers have none: a null would make the reproducer undefined."""
    if isinstance(type_, IntType):
        return IntConstant(type_, 0)
    if isinstance(type_, FloatType):
        return FloatConstant(type_, 0)
    if isinstance(type_, VectorType) and zero_of(type_.element):
        return Keyword(type_, "zeroinitializer")
    return None


def has_effect(instruction: Instruction) -> bool:
    """Whether the instruction may do more than compute its result."""
    if instruction.opcode == "call":
        return instruction.name is None or not (instruction.callee_name or "").startswith("@llvm.")
    return instruction.name is None or instruction.opcode in ("atomicrmw", "cmpxchg")
