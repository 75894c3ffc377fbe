"""A module's LDS variables, and which of them each kernel can reach."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from kernel.ir.layout import DataLayout
from kernel.ir.model import Function, Module
from kernel.ir.types import LDS
from kernel.ir.values import Aggregate, ConstantExpression, GlobalRef, Value, walk

USED_LISTS = ("@llvm.used", "@llvm.compiler.used")
MODULE_STRUCT = "@llvm.amdgcn.module.lds"
_GLOBAL_NAME = re.compile(r'@(?:"[^"]*"|[-\w$.]+)')


def kernel_struct(kernel: str) -> str:
    """The name of the struct that LLVM's LDS pass makes for a kernel."""
    return (
        f"@llvm.amdgcn.kernel.{kernel[1:]}.lds"
        if kernel[1] != '"'
        else f'@"llvm.amdgcn.kernel.{kernel[2:-1]}.lds"'
    )


@dataclass(frozen=True, slots=True)
class LdsVariable:
    """A variable in LDS, with its size and alignment in bytes."""

    name: str
    size: int
    align: int
    dynamic: bool
    """The launch gives it its size, and all such variables share one address."""


def globals_in(values: Iterable[Value]) -> set[str]:
    """The names of the variables and functions in the values, at any depth."""
    return {
        part.name
        for value in values
        if isinstance(value, GlobalRef | ConstantExpression | Aggregate)
        for part in walk(value)
        if isinstance(part, GlobalRef)
    }


class LdsUse:
    """Which functions of a module name which LDS variables, and which of them a kernel may run."""

    def __init__(self, module: Module, layout: DataLayout) -> None:
        self.module = module
        self.variables: dict[str, LdsVariable] = {}
        for name, variable in module.variables.items():
            if variable.space == LDS:
                size = layout.size(variable.type)
                align = variable.align or layout.align(variable.type)
                self.variables[name] = LdsVariable(name, size, align, dynamic=not size)
        self.helpers = {name for name, each in module.functions.items() if each.blocks and not each.is_kernel}
        """The functions that are defined and are not kernels."""
        self.named: dict[str, set[str]] = {}
        """By function: the LDS variables that its instructions name."""
        self.allocating: set[str] = set()
        """The functions with an alloca, which LLVM may move to LDS."""
        self._callees: dict[str, set[str]] = {}
        self._calling_blind: set[str] = set()
        for function in module.functions.values():
            self._survey(function)

    def _survey(self, function: Function) -> None:
        operands: list[Value] = []
        in_bundles: set[str] = set()
        callees = self._callees[function.name] = set()
        for instruction in function.instructions():
            operands += instruction.operands
            if instruction.opcode == "alloca":
                self.allocating.add(function.name)
            elif instruction.opcode == "call":
                in_bundles.update(_GLOBAL_NAME.findall(instruction.suffix))
                callee = instruction.callee_name or ""
                if callee in self.helpers:
                    callees.add(callee)
                elif not callee.startswith("@llvm."):
                    self._calling_blind.add(function.name)
        self.named[function.name] = (globals_in(operands) | in_bundles) & self.variables.keys()

    def called_directly(self, kernel: str) -> set[str]:
        """The kernel, and every function at the end of a chain of direct calls from it."""
        found, pending = {kernel}, [kernel]
        while pending:
            fresh = self._callees[pending.pop()] - found
            found |= fresh
            pending += fresh
        return found

    def may_run(self, kernel: str) -> set[str]:
        """The functions that the kernel may run. An indirect or external call may end up in any function."""
        direct = self.called_directly(kernel)
        return direct if direct.isdisjoint(self._calling_blind) else direct | self.helpers

    def reachable(self, kernel: str) -> list[LdsVariable]:
        """The LDS variables that the kernel can reach.

        Errs toward more: a variable whose address is in an initializer counts for every kernel.
        """
        names = self.named_by(self.may_run(kernel))
        names |= self.in_initializers(self.module.variables.keys() - USED_LISTS)
        return [variable for name, variable in self.variables.items() if name in names]

    def named_by(self, functions: Iterable[str]) -> set[str]:
        return set().union(*(self.named[function] for function in functions))

    def in_initializers(self, holders: Iterable[str]) -> set[str]:
        variables = [self.module.variables[name] for name in holders if name in self.module.variables]
        initializers = [each.initializer for each in variables if each.initializer is not None]
        return globals_in(initializers) & self.variables.keys()
