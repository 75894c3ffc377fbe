"""The LLVM inside llvmlite, which is never loaded into this process."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from optimizer.cache import digest
from optimizer.calls import Call, Outcome
from optimizer.drivers.base import Driver, file_hash
from optimizer.drivers.child import Child

_CHILD = Child("optimizer.drivers.embedded_host")


class Embedded(Driver):
    """The compiler that comes with llvmlite."""

    # One fork compiles a whole batch, so joining cases would save no start-up.
    shares_modules = False
    has_disassembler = True

    def current_hash(self) -> str:
        return digest(file_hash(Path(str(files("llvmlite"))) / "binding" / "libllvmlite.so"))

    def run(self, call: Call, texts: Sequence[str]) -> list[Outcome]:
        return _CHILD.run("embedded", call, texts)

    def close(self) -> None:
        _CHILD.stop()
