"""Reading a user's file of IR, be it text or bitcode."""

import re
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import NamedTemporaryFile

from kernel.case import as_text, load_bytes
from kernel.errors import InvalidCase
from optimizer.calls import Call, Compiler
from optimizer.compile import CPU_SECONDS
from optimizer.compilers import open_compiler

_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_OWN_PATH = re.compile(r"\A; ModuleID = .*\n")


def load_ir(path: Path | str, compiler: Compiler | str) -> str:
    """The text of a file. Bitcode is printed by the compiler that will read it, if that one can."""
    data = load_bytes(path)
    if not data.startswith(_MAGIC):
        return as_text(data)
    with ExitStack() as stack:
        reader = (
            stack.enter_context(closing(open_compiler(compiler))) if isinstance(compiler, str) else compiler
        )
        if not reader.has_disassembler:
            reader = stack.enter_context(closing(open_compiler("embedded")))
        copy = stack.enter_context(NamedTemporaryFile(suffix=".bc", buffering=0))
        copy.write(data)
        [outcome] = reader.run(Call("llvm-dis", (copy.name, "-o", "-"), CPU_SECONDS), [""])
    if outcome.status:
        cause = outcome.stderr.strip().rpartition("\n")[2].replace(copy.name, str(path))
        raise InvalidCase(
            f"LLVM {reader.version} cannot read this bitcode ({cause}); choose a newer compiler"
        )
    return as_text(_OWN_PATH.sub("", outcome.stdout).encode())
