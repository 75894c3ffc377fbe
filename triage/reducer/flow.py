"""Passes on control flow: branches, loops, blocks and calls."""

from collections import Counter
from functools import partial

from kernel.ir.graphs import definitions, edges_of, inputs_of, reachable
from kernel.ir.model import Block, Function, Instruction, Module
from kernel.ir.values import Local, Value
from triage.reducer.edits import Edits, become, instructions_of


def _jump(terminator: Instruction, label: str) -> None:
    terminator.opcode, terminator.operands, terminator.labels, terminator.metadata = "br", [], [label], {}


def branches(module: Module) -> Edits:
    """Always takes one way. That runs a loop once or never, but never for ever."""
    for function in module.functions.values():
        edges = edges_of(function)
        exits = {name for name, successors in edges.items() if not successors}
        for block in (block for block in function.blocks if len(block.successors) > 1):
            for label in dict.fromkeys(block.successors):
                if exits & reachable(edges | {block.name: []}, [label]):
                    yield (block.instructions[-1].line, label), partial(_jump, block.instructions[-1], label)


def switch_cases(module: Module) -> Edits:
    """Drops one case of a switch."""
    for switch in (each for each in instructions_of(module) if each.opcode == "switch"):
        for case in switch.operands[1:]:
            yield (switch.line, case), partial(_drop_case, switch, case)


def _drop_case(switch: Instruction, case: Value) -> None:
    index = switch.operands.index(case, 1)
    del switch.operands[index], switch.labels[index]
    if len(switch.labels) == 1:
        _jump(switch, switch.labels[0])


def loop_controls(function: Function) -> set[Instruction]:
    """The counters and tests of loops. Editing one mostly makes a loop endless, which is slow to reject."""
    edges, defined, inputs = edges_of(function), definitions(function), inputs_of(function)
    tests = [
        condition.name
        for block in function.blocks
        if len(block.successors) > 1
        and len({block.name in reachable(edges, [label]) for label in block.successors}) == 2
        and isinstance(condition := block.instructions[-1].operands[0], Local)
    ]
    feeding = [defined[name] for name in reachable(inputs, tests) if name in defined]
    phis = {each.name for each in feeding if each.opcode == "phi"}
    return {each for each in feeding if phis & reachable(inputs, [each.result.name])}


def jumps(module: Module) -> Edits:
    """Joins a block to its only predecessor, if that has no other successor."""
    for function in module.functions.values():
        entries = Counter(label for block in function.blocks for label in block.successors)
        for block in function.blocks:
            if len(block.successors) == 1 and entries[block.successors[0]] == 1:
                yield block.instructions[-1].line, partial(_join, function, block.instructions[-1])


def _join(function: Function, jump: Instruction) -> None:
    first = next(block for block in function.blocks if block.instructions[-1] is jump)
    second = next(block for block in function.blocks if block.name == jump.labels[0])
    for phi in (each for each in second.instructions if each.opcode == "phi"):
        become(phi, phi.operands[0])
    first.instructions[-1:] = second.instructions
    function.blocks.remove(second)
    _relabel_phis(function, second.name, first.name)


def _relabel_phis(function: Function, old: str, new: str) -> None:
    for phi in (each for each in function.instructions() if each.opcode == "phi"):
        phi.labels = [new if label == old else label for label in phi.labels]


def calls(module: Module) -> Edits:
    """Inlines the only call of a function that returns in one place."""
    counts = Counter(each.callee_name for each in instructions_of(module))
    for caller in module.functions.values():
        for call in caller.instructions():
            callee = module.functions.get(call.callee_name or "")
            returns = [each for each in callee.instructions() if each.opcode == "ret"] if callee else []
            if callee and callee is not caller and counts[callee.name] == len(returns) == 1:
                yield call.line, partial(_inline, caller, call, callee.copy())


def _inline(caller: Function, call: Instruction, callee: Function) -> None:
    def renamed(name: str) -> str:
        return f"%call{call.line}." + name.strip('%"')

    def moved(value: Value) -> Value:
        return (
            arguments.get(value.name) or Local(value.type, renamed(value.name))
            if isinstance(value, Local)
            else value
        )

    arguments = {each.name: value for each, value in zip(callee.parameters, call.operands, strict=False)}
    home = next(block for block in caller.blocks if call in block.instructions)
    at = home.instructions.index(call)
    rest = Block(f"%call{call.line}", home.instructions[at:])
    _relabel_phis(caller, home.name, rest.name)
    home.instructions[at:] = [Instruction("br", labels=[renamed(callee.blocks[0].name)], line=-call.line)]
    for block in callee.blocks:
        block.name = renamed(block.name)
        for each in block.instructions:
            each.name = each.name and renamed(each.name)
            each.labels = [renamed(label) for label in each.labels]
            each.rewrite_uses(moved)
            if each.opcode == "ret":
                if each.operands:
                    become(call, each.operands[0])
                else:
                    rest.instructions.remove(call)
                _jump(each, rest.name)
    allocas = [each for each in callee.blocks[0].instructions if each.opcode == "alloca"]
    callee.blocks[0].instructions = [each for each in callee.blocks[0].instructions if each not in allocas]
    caller.blocks[0].instructions[:0] = allocas
    after = caller.blocks.index(home) + 1
    caller.blocks[after:after] = [*callee.blocks, rest]
    for jump in (
        home.instructions[-1],
        *(b.instructions[-1] for b in callee.blocks if b.successors == [rest.name]),
    ):
        _join(caller, jump)
