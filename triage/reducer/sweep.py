"""Finishes an edit: carries out its marks and removes what it left unused.

What was unused before the edit is spared, since a bug may need it. Passes of their own try to remove that.
"""

import re

from kernel.ir.graphs import edges_of, inputs_of, locals_in, reachable
from kernel.ir.lds import globals_in
from kernel.ir.model import Function, Instruction, Module
from kernel.ir.values import Local, Value
from triage.reducer.edits import COPY, DELETED, has_effect, used_names
from triage.reducer.folding import folded

Unused = frozenset[int | str]
"""The lines of instructions and the names of globals."""


def unused_in(module: Module) -> Unused:
    """What nothing uses: globals by name, and instructions with a result by line."""
    unused: set[int | str] = {*module.variables, *module.functions}
    for function in module.functions.values():
        used = used_names(function)
        unused |= {each.line for each in function.instructions() if each.name and each.name not in used}
    for name in (*module.variables, *module.functions):
        unused -= _globals_in(module, name)
    return frozenset(unused)


def sweep(module: Module, spared: Unused) -> None:
    """Carries out an edit's marks, and removes unreachable blocks and all that is unused and not `spared`."""
    for function in module.functions.values():
        if function.blocks:
            _drop_unreachable_blocks(function)
            _substitute(function)
            _drop_dead_instructions(function, spared)
    _drop_dead_globals(module, spared)


def _drop_unreachable_blocks(function: Function) -> None:
    edges = edges_of(function)
    alive = reachable(edges, [function.blocks[0].name])
    function.blocks = [block for block in function.blocks if block.name in alive]
    for block in function.blocks:
        for phi in (each for each in block.instructions if each.opcode == "phi"):
            incoming = [
                (label, value)
                for label, value in dict(zip(phi.labels, phi.operands, strict=True)).items()
                if label in alive
                for _ in range(edges[label].count(block.name))
            ]
            phi.labels, phi.operands = [label for label, _ in incoming], [value for _, value in incoming]
            if len(incoming) == 1:
                phi.opcode = COPY


def _substitute(function: Function) -> None:
    values: dict[str, Value] = {}
    gone: set[Instruction] = set()

    def resolve(value: Value) -> Value:
        while isinstance(value, Local) and value.name in values:
            value = values[value.name]
        return value

    progress = True
    while progress:
        progress = False
        for each in function.instructions():
            before = each.operands
            each.operands = [resolve(operand) for operand in before]
            each.callee = each.callee and resolve(each.callee)
            value = each.operands[0] if each.opcode == COPY else each.operands != before and folded(each)
            if each not in gone and (value or each.opcode == DELETED):
                gone.add(each)
                if value and each.name and value != each.result:
                    values[each.name], progress = value, True
    for block in function.blocks:
        block.instructions = [each for each in block.instructions if each not in gone]


def _drop_dead_instructions(function: Function, spared: Unused) -> None:
    roots = {each for each in function.instructions() if has_effect(each) or each.line in spared}
    needed = reachable(inputs_of(function), [name for each in roots for name in locals_in(each)])
    for block in function.blocks:
        block.instructions = [each for each in block.instructions if each in roots or each.name in needed]


def _globals_in(module: Module, name: str) -> set[str]:
    if name in module.functions:
        values = [use for each in module.functions[name].instructions() for use in each.uses]
    else:
        values = [initializer] if (initializer := module.variables[name].initializer) else []
    return globals_in(values)


def _drop_dead_globals(module: Module, spared: Unused) -> None:
    edges = {name: list(_globals_in(module, name)) for name in (*module.variables, *module.functions)}
    aliased = re.findall(r"@[\w.$-]+", "\n".join(module.directives))
    kernels = [kernel.name for kernel in module.kernels]
    alive = reachable(edges, [*kernels, *aliased, *(name for name in edges if name in spared)])
    module.variables = {name: each for name, each in module.variables.items() if name in alive}
    module.functions = {name: each for name, each in module.functions.items() if name in alive}
