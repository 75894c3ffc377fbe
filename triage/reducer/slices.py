"""Guesses at a much smaller module, for when there is no time to search."""

from collections.abc import Iterator

from kernel.ir.graphs import inputs_of, locals_in, reachable
from kernel.ir.model import TERMINATORS, Module
from triage.reducer.deletions import is_output
from triage.reducer.edits import delete
from triage.reducer.sweep import sweep


def slices(module: Module, line: int) -> Iterator[Module]:
    """Only what the store on this line is computed from; then that and all that may write what it reads."""
    for keeps_writes in (False, True):
        sliced = module.copy()
        for kernel in sliced.kernels:
            roots = [
                each
                for each in kernel.instructions()
                if each.line == line
                or each.opcode in TERMINATORS
                or (keeps_writes and each.name is None and not is_output(each))
            ]
            needed = reachable(inputs_of(kernel), [name for each in roots for name in locals_in(each)])
            for each in kernel.instructions():
                if each not in roots and each.name not in needed:
                    delete(each)
        sweep(sliced, frozenset())
        yield sliced
