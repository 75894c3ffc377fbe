"""Walks over a function's blocks and values."""

from collections.abc import Iterable

from kernel.ir.model import Function, Instruction
from kernel.ir.values import Local


def definitions(function: Function) -> dict[str, Instruction]:
    """The instructions that have a result, by its name."""
    return {each.name: each for each in function.instructions() if each.name}


def locals_in(instruction: Instruction) -> list[str]:
    """The names of the local values that the instruction uses."""
    return [use.name for use in instruction.uses if isinstance(use, Local)]


def inputs_of(function: Function) -> dict[str, list[str]]:
    """For each result, the local values that its instruction uses."""
    return {name: locals_in(each) for name, each in definitions(function).items()}


def edges_of(function: Function) -> dict[str, list[str]]:
    """For each block, the names of its successors."""
    return {block.name: block.successors for block in function.blocks}


def reachable(edges: dict[str, list[str]], starts: Iterable[str]) -> set[str]:
    """The starts, and all that the edges lead to from them."""
    seen, pending = set(), list(starts)
    while pending:
        if (name := pending.pop()) not in seen:
            seen.add(name)
            pending += edges.get(name, ())
    return seen
