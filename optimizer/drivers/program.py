"""An llc on this machine, or a wrapper script that behaves like one."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from kernel.errors import UsageError
from optimizer.cache import digest
from optimizer.calls import Call, Outcome
from optimizer.drivers.base import Driver, file_hash
from optimizer.drivers.child import Child
from optimizer.probes import behaviour

_CHILD = Child("optimizer.drivers.program_host")


class Program(Driver):
    """A compiler that is run as a program on this machine."""

    def __init__(self, spec: str, llc: Path) -> None:
        self._tools = {"llc": llc}
        for tool in ("opt", "llvm-dis"):
            beside = llc.with_name(llc.name.replace("llc", tool))
            if beside != llc and os.access(beside, os.X_OK):
                self._tools[tool] = beside
        self.has_opt, self.has_disassembler = "opt" in self._tools, "llvm-dis" in self._tools
        super().__init__(spec)
        # A script may treat a joined module otherwise than its cases, and a pass is never confirmed alone.
        self.shares_modules = not self.weak

    def current_hash(self) -> str:
        llc = self._tools["llc"]
        try:
            with llc.open("rb") as stream:
                self.weak = stream.read(4) != b"\x7fELF"
            compilers = [path for tool, path in self._tools.items() if tool != "llvm-dis"]
            hashes = [file_hash(file) for file in (*compilers, *llvm_libraries(llc))]
        except OSError as error:
            raise UsageError(
                f"cannot read the compiler's file {error.filename}: {error.strerror}; restore it"
            ) from error
        return digest(*hashes, behaviour(self) if self.weak else "")

    def run(self, call: Call, texts: Sequence[str]) -> list[Outcome]:
        return _CHILD.run(str(self._tools[call.tool]), call, texts)

    def close(self) -> None:
        _CHILD.stop()


def llvm_libraries(program: Path) -> list[Path]:
    """The libLLVM files that the program links to, as `ldd` lists them."""
    listing = subprocess.run(["ldd", program], capture_output=True, text=True, check=False).stdout
    return [Path(path) for path in re.findall(r"^\s*libLLVM\S* => (.+) \(0x", listing, re.MULTILINE)]
