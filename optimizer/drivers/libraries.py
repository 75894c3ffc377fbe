"""The LLVM inside another project's library, which is never loaded into this process."""

from collections.abc import Sequence
from pathlib import Path

from kernel.errors import UsageError
from optimizer.cache import digest
from optimizer.calls import Call, Outcome
from optimizer.drivers.base import Driver, file_hash
from optimizer.drivers.child import Child


class _Library(Driver):
    has_opt = False
    has_disassembler = True
    # The library stays loaded, so joining cases would save no start-up.
    shares_modules = False

    def __init__(self, spec: str, library: Path, host: str) -> None:
        self._library = library
        # One host for each: two versions of LLVM cannot share a process.
        self._host = Child(host)
        super().__init__(spec)

    def current_hash(self) -> str:
        try:
            return digest(file_hash(self._library))
        except OSError as error:
            raise UsageError(f"cannot read {self._library}: {error.strerror}; restore it") from error

    def run(self, call: Call, texts: Sequence[str]) -> list[Outcome]:
        return self._host.run(str(self._library), call, texts)

    def close(self) -> None:
        self._host.stop()

    def _unusable(self, cause: str) -> UsageError:
        self.close()
        return UsageError(
            f"ldsfarm cannot drive {self.spec} ({cause}); use another version, and do not strip it"
        )


class Triton(_Library):
    """Triton's code generator for AMD, `libtriton_amd_codegen.so`."""

    levels = ("-O0", "-O3")

    def __init__(self, spec: str, library: Path) -> None:
        super().__init__(spec, library, "optimizer.drivers.triton_host")


class Iree(_Library):
    """The lld in IREE's `libIREECompiler.so`."""

    def __init__(self, spec: str, library: Path) -> None:
        super().__init__(spec, library, "optimizer.drivers.lld_host")
