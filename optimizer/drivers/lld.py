"""An ld.lld on this machine. It compiles bitcode, so a toolchain that has no llc can still be tested."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from kernel.errors import UsageError
from optimizer.calls import Call, Outcome
from optimizer.drivers.child import Child
from optimizer.drivers.in_process import banner
from optimizer.drivers.program import Program

_OLDEST = 17
"""The first to have --lto-CGO."""
_CHILD = Child("optimizer.drivers.lld_host")


class Lld(Program):
    """An lld that serves as a compiler.

    `release_tools` gives the folder of a release's programs, for an lld that has no llvm-as beside it.
    """

    def __init__(self, spec: str, lld: Path, release_tools: Callable[[int], Path]) -> None:
        self._lld = lld
        super().__init__(spec, lld)
        self.shares_modules = False
        major = int(self.version.partition(".")[0])
        if major < _OLDEST:
            raise UsageError(
                f"'{spec}' is lld {major}, and only {_OLDEST} or later can be driven; give an llc"
            )
        beside = lld.with_name(lld.name.replace("ld.lld", "llvm-as"))
        self._assembler = beside if os.access(beside, os.X_OK) else release_tools(major) / "llvm-as"

    def run(self, call: Call, texts: Sequence[str]) -> list[Outcome]:
        if call.tool != "llc":
            return super().run(call, texts)
        if call.arguments != ("--version",):
            return _CHILD.run(f"{self._lld}\n{self._assembler}", call, texts)
        [outcome] = super().run(call, texts)
        said = re.search(r"LLD (\S+)(?: \(\S+ ([0-9a-f]{40})\))?", outcome.stdout)
        return [banner(said[1], said[2] or "") if said else outcome]

    def close(self) -> None:
        _CHILD.stop()
        super().close()
