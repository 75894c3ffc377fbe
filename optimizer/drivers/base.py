"""What every kind of compiler does the same way."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from kernel.errors import UsageError
from kernel.targets import Target
from optimizer.cache import remembered
from optimizer.calls import Call, Outcome
from optimizer.diagnose import had_trouble
from optimizer.probes import PROBE_SECONDS, knows_subarch, knows_target


class Driver(ABC):
    """The base of the classes that run one kind of compiler."""

    weak = False
    has_opt = True
    has_disassembler = False
    levels: tuple[str, ...] = ("-O0", "-O1", "-O2", "-O3")
    shares_modules = True

    def __init__(self, spec: str) -> None:
        self.spec = spec
        self._hash = self.current_hash()
        banner = remembered(("banner", self._hash), self._banner)
        version = re.search(r"LLVM version (\S+)", banner)
        if not version:
            raise UsageError(f"'{spec}' does not print an LLVM version as llc does; give the path of an llc")
        if not re.search(r"^\s*(amdgcn|amdgpu|r600)\s", banner, re.MULTILINE):
            raise UsageError(
                f"'{spec}' lists no AMDGPU target; give an llc built with AMDGPU in LLVM_TARGETS_TO_BUILD"
            )
        self.version = version[1]
        revision = re.search(r"^Revision: (.*)", banner, re.MULTILINE)
        self.revision = revision[1] if revision else ""
        self._has_new_triples = bool(re.search(r"^\s*amdgpu\s", banner, re.MULTILINE))
        self.identity = f"{self.version}-{self._hash}"

    @abstractmethod
    def current_hash(self) -> str:
        """A hash of the compiler as it is now."""

    @abstractmethod
    def run(self, call: Call, texts: Sequence[str]) -> list[Outcome]: ...

    @abstractmethod
    def close(self) -> None: ...

    def supports(self, target: Target) -> bool:
        return knows_target(self, target)

    def triple_for(self, target: Target) -> str:
        may_name_chip = self._has_new_triples and not target.is_r600
        return target.subarch_triple if may_name_chip and knows_subarch(self, target) else target.triple

    def recheck(self) -> None:
        if self.current_hash() != self._hash:
            raise UsageError(
                f"the compiler '{self.spec}' has changed since the start; restore it, or start a new campaign"
            )

    def _banner(self) -> str:
        [outcome] = self.run(Call("llc", ("--version",), PROBE_SECONDS), [""])
        if outcome.status or had_trouble(outcome):
            cause = outcome.stderr.strip().partition("\n")[0] or f"exit code {outcome.status}"
            raise self._unusable(cause)
        return outcome.stdout

    def _unusable(self, cause: str) -> UsageError:
        return UsageError(f"'{self.spec} --version' fails ({cause}); give the path of a working llc")


def stamp(file: Path) -> str:
    """A text that changes whenever the file does, and costs no reading."""
    status = file.stat()
    return f"{file} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def file_hash(file: Path) -> str:
    """The SHA-256 of a file, cached until the file changes."""

    def read() -> str:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    return remembered(("hash", stamp(file)), read)
