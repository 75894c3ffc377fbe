"""The child that makes lld behave like llc: with no passes in front, link-time optimization only compiles.

The lld is a program, with an llvm-as to feed it, or the one in IREE's library.
"""

import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from ctypes import c_char_p
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

from msgspec.structs import replace

from optimizer.calls import Call, Outcome
from optimizer.drivers.in_process import (
    NOT_VERIFIED,
    OLDEST_GCN_LAYOUT,
    banner,
    parse_command,
    unless_gcn,
    with_preamble,
)
from optimizer.drivers.linked import LinkedLlvm
from optimizer.drivers.serving import Request, run_forked, serve

_Link = Callable[[str, Path, list[str]], None]
"""Writes the IR to the path as bitcode, and runs lld with the arguments. It does not return."""


@cache
def _load(path: str) -> LinkedLlvm:
    llvm = LinkedLlvm(path, "ireeCompilerRunLldMain")
    # lld runs these without registering them, and -print-after and -stop-after need that.
    for name in ("LoadStoreVectorizerLegacyPass", "LegacyLICMPass"):
        with suppress(OSError):
            llvm.register_pass(name)
    return llvm


def _print_revision(llvm: LinkedLlvm) -> None:
    """IREE's own. The library does not tell LLVM's."""
    llvm.exports.ireeCompilerGlobalInitialize()
    llvm.exports.ireeCompilerGetRevision.restype = c_char_p
    os.write(1, llvm.exports.ireeCompilerGetRevision() or b"")


def _link_in_library(llvm: LinkedLlvm, source: str, bitcode: Path, arguments: list[str]) -> None:
    try:
        module = llvm.parse(source.encode())
    except RuntimeError as error:
        _fail(str(error))
    if llvm.is_broken(module):
        _fail(NOT_VERIFIED)
    bitcode.write_bytes(llvm.bitcode(module))
    llvm.name_passes_at_crashes()
    words = [word.encode() for word in ("lld", "-flavor", "gnu", *arguments)]
    os._exit(llvm.exports.ireeCompilerRunLldMain(len(words), (c_char_p * (len(words) + 1))(*words)))


def _link_with_programs(lld: str, assembler: str, source: str, bitcode: Path, arguments: list[str]) -> None:
    command = [assembler, "-o", str(bitcode)]
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    if done.returncode:
        reasons = done.stderr.partition("does not verify as correct!\n")[2]
        _fail(f"{reasons}{NOT_VERIFIED}" if reasons else done.stderr)
    os.execv(lld, ["ld.lld", *arguments])


def _fail(message: str) -> NoReturn:
    os.write(2, message.encode())
    os._exit(1)


def _compile(link: _Link, call: Call, text: str) -> Outcome:
    command = parse_command(call.arguments)
    source = with_preamble(text, command.own["-mtriple"], OLDEST_GCN_LAYOUT)
    features = [f"-mattr={command.own['-mattr']}"] if command.own["-mattr"] else []
    with TemporaryDirectory(prefix="ldsfarm-") as folder:
        bitcode, output = Path(folder, "case.bc"), Path(folder, "output")
        arguments = [
            *("-m", "elf64_amdgpu", "-shared", "--threads=1", "--lto-newpm-passes=verify", "--lto-emit-asm"),
            f"--lto-CGO{command.own['-O']}",
            f"-plugin-opt=mcpu={command.own['-mcpu']}",
            *(word for option in (*command.options, *features) for word in ("-mllvm", option)),
            *(str(bitcode), "-o", str(output)),
        ]
        outcome = run_forked(partial(link, source, bitcode, arguments), call.cpu_seconds)
        # Releases differ in the suffix that they add.
        printed = "".join(file.read_text(errors="replace") for file in Path(folder).glob("output*"))
    return replace(outcome, stdout=printed)


def _answer(request: Request) -> list[Outcome]:
    """`request.program` is IREE's library, or the paths of lld and llvm-as on a line each."""
    call, paths = request.call, request.program.split("\n")
    link: _Link
    if len(paths) == 2:
        link = partial(_link_with_programs, paths[0], paths[1])
    else:
        llvm = _load(request.program)
        link = partial(_link_in_library, llvm)
        if call.tool == "llvm-dis":
            return [run_forked(partial(llvm.disassemble, call.arguments[0]), call.cpu_seconds)]
        if call.arguments == ("--version",):
            revision = run_forked(partial(_print_revision, llvm), call.cpu_seconds).stdout
            return [banner(llvm.version(), f"IREE {revision}")]
    return [unless_gcn(call) or _compile(link, call, text) for text in request.texts]


if __name__ == "__main__":
    os.environ["LLVM_DISABLE_SYMBOLIZATION"] = "1"
    serve(_answer)
