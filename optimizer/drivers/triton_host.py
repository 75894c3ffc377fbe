"""The child that makes Triton's code generator for AMD behave like llc."""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_char_p, c_size_t, c_uint8, c_uint32, c_void_p
from functools import cache, partial

from optimizer.calls import Call, Outcome
from optimizer.drivers.in_process import (
    OLDEST_GCN_LAYOUT,
    BrokenModule,
    KnownOptions,
    banner,
    parse_command,
    translate_all,
    unless_gcn,
    with_preamble,
)
from optimizer.drivers.linked import LinkedLlvm
from optimizer.drivers.serving import Request, run_forked, serve

_ABI_VERSION = 1


class _Options(ctypes.Structure):
    """Triton's own options. All that would change the IR or its meaning stay off."""

    _fields_ = (
        ("abi_version", c_uint32),
        *(
            (name, c_char_p)
            for name in ("triple", "processor", "features", "abi", "flags", "disabled_passes")
        ),
        *((name, c_uint8) for name in ("fuse", "disable_optimization", "canonicalize_gep", "dump", "time")),
    )


@cache
def _load(path: str) -> LinkedLlvm:
    return LinkedLlvm(path, "triton_amdgpu_compile")


@cache
def _options(llvm: LinkedLlvm) -> KnownOptions:
    return KnownOptions(llvm.set_options)


def _translator(llvm: LinkedLlvm, call: Call) -> Callable[[str], str]:
    command = parse_command(call.arguments)
    llvm.name_passes_at_crashes()
    llvm.set_options(*command.options)
    triple, processor, features = (command.own[name].encode() for name in ("-mtriple", "-mcpu", "-mattr"))
    options = _Options(_ABI_VERSION, triple, processor, features, b"", b"", b"")
    options.disable_optimization = command.own["-O"] == "0"

    def translate(text: str) -> str:
        module = llvm.parse(with_preamble(text, triple.decode(), OLDEST_GCN_LAYOUT).encode())
        # The library would take a broken input for a mistake of its own, and would inline what llc does not.
        if llvm.is_broken(module):
            raise BrokenModule
        llvm.forbid_inlining(module)
        source = llvm.bitcode(module)
        assembly, size, error = c_void_p(), c_size_t(), c_char_p()
        results = byref(assembly), byref(size), byref(error)
        if llvm.exports.triton_amdgpu_compile(source, c_size_t(len(source)), byref(options), *results):
            raise RuntimeError((error.value or b"").decode(errors="replace"))
        printed = ctypes.string_at(assembly, size.value).decode(errors="replace")
        llvm.exports.triton_amdgpu_free(assembly)
        return printed

    return translate


def _answer(request: Request) -> list[Outcome]:
    llvm, call = _load(request.program), request.call
    if call.tool == "llvm-dis":
        return [run_forked(partial(llvm.disassemble, call.arguments[0]), call.cpu_seconds)]
    if call.arguments == ("--version",):
        llvm.exports.triton_amdgpu_revision.restype = c_char_p
        # The commit is followed by the number of Triton's build of it.
        commit = llvm.exports.triton_amdgpu_revision().decode().partition("-")[0]
        return [banner(llvm.version(), commit)]
    if refusal := _options(llvm).refusal(call) or unless_gcn(call):
        return [refusal] * len(request.texts)
    return translate_all(partial(_translator, llvm), call, request.texts)


if __name__ == "__main__":
    serve(_answer)
