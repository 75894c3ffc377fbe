"""A shared library with LLVM linked into it. It exports none of LLVM, but its symbol table has it all."""

import ctypes
import mmap
import os
import struct
from collections.abc import Callable, Iterator
from ctypes import byref, c_bool, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

from kernel.linux import memory_file

_SECTION = struct.Struct("<4xI16xQQI20x")
"""Of an ELF64 section header: type, offset, size and link."""
_SYMTAB = 2
_SYMBOL = struct.Struct("<I4xQ8x")
"""Of an ELF64 symbol: the place of its name, and its value."""
_C_FUNCTIONS = (
    "AddAttributeAtIndex ContextCreate CreateEnumAttribute CreateMemoryBufferWithMemoryRangeCopy "
    "EnablePrettyStackTrace GetEnumAttributeAtIndex GetEnumAttributeKindForName GetFirstFunction "
    "GetModuleContext GetNextFunction IsDeclaration ParseCommandLineOptions ParseIRInContext"
)
_FILE_STREAM = "_ZN4llvm14raw_fd_ostreamC1EibbNS_11raw_ostream11OStreamKindE"
_WRITE_BITCODE = (
    "_ZN4llvm18WriteBitcodeToFileERKNS_6ModuleERNS_11raw_ostreamEbPKNS_18ModuleSummaryIndexEbPSt5arrayIjLm5EE"
)
_VERIFY = "_ZN4llvm12verifyModuleERKNS_6ModuleEPNS_11raw_ostreamEPb"
_FUNCTION_INDEX = -1
_ERRORS = "_ZN4llvm4errsEv"


class LinkedLlvm:
    """An LLVM in a shared library, called through ctypes.

    Raises OSError for a library that does not load or lacks a symbol.
    """

    def __init__(self, path: str, entry: str) -> None:
        self._path = path
        self.exports = ctypes.CDLL(path)
        if not hasattr(self.exports, entry):
            raise OSError(f"it does not export {entry}")
        self._base = (ctypes.cast(self.exports[entry], c_void_p).value or 0) - _symbol_value(path, entry)
        # Looked up now, or each fork would do it again.
        for name in (
            *(f"LLVM{name}" for name in _C_FUNCTIONS.split()),
            _FILE_STREAM,
            _WRITE_BITCODE,
            _VERIFY,
            _ERRORS,
        ):
            _symbol_value(path, name)

    def function(self, name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
        return ctypes.CFUNCTYPE(result, *parameters)(self._base + _symbol_value(self._path, name))

    def version(self) -> str:
        """Such as `24.0.0git`. Between releases, LLVM's minor and patch numbers are 0."""
        parts = [c_uint() for _ in range(3)]
        self.function("LLVMGetVersion", None, c_void_p, c_void_p, c_void_p)(*map(byref, parts))
        return ".".join(str(part.value) for part in parts) + ("" if parts[1].value else "git")

    def set_options(self, *options: str) -> None:
        """Sets LLVM's command-line options. An option that LLVM does not know is ignored without a word."""
        words = [word.encode() for word in ("llc", *options)]
        parse = self.function("LLVMParseCommandLineOptions", None, c_int, c_void_p, c_char_p)
        parse(len(words), (c_char_p * len(words))(*words), b"")

    def register_pass(self, class_name: str) -> None:
        registry = self.function("_ZN4llvm12PassRegistry15getPassRegistryEv", c_void_p)()
        name = f"initialize{class_name}Pass"
        self.function(f"_ZN4llvm{len(name)}{name}ERNS_12PassRegistryE", None, c_void_p)(registry)

    def name_passes_at_crashes(self) -> None:
        self.function("LLVMEnablePrettyStackTrace", None)()

    def parse(self, source: bytes) -> c_void_p:
        """The module of IR text or bitcode. Raises RuntimeError."""
        context = self.function("LLVMContextCreate", c_void_p)()
        copy = self.function(
            "LLVMCreateMemoryBufferWithMemoryRangeCopy", c_void_p, c_char_p, c_size_t, c_char_p
        )
        parse = self.function("LLVMParseIRInContext", c_int, c_void_p, c_void_p, c_void_p, c_void_p)
        module, message = c_void_p(), c_char_p()
        if parse(context, copy(source, len(source), b"<stdin>"), byref(module), byref(message)):
            raise RuntimeError((message.value or b"").decode(errors="replace"))
        return module

    def is_broken(self, module: c_void_p) -> bool:
        """Runs the verifier, which says its reasons on standard error."""
        errors = self.function(_ERRORS, c_void_p)()
        return bool(self.function(_VERIFY, c_bool, c_void_p, c_void_p, c_void_p)(module, errors, None))

    def forbid_inlining(self, module: c_void_p) -> None:
        """Marks each function `noinline`, unless it is `alwaysinline`."""
        kind_named = self.function("LLVMGetEnumAttributeKindForName", c_uint, c_char_p, c_size_t)
        never, always = (kind_named(name, len(name)) for name in (b"noinline", b"alwaysinline"))
        context = self.function("LLVMGetModuleContext", c_void_p, c_void_p)(module)
        create = self.function("LLVMCreateEnumAttribute", c_void_p, c_void_p, c_uint, c_uint64)
        has = self.function("LLVMGetEnumAttributeAtIndex", c_void_p, c_void_p, c_int, c_uint)
        add = self.function("LLVMAddAttributeAtIndex", None, c_void_p, c_int, c_void_p)
        is_declaration = self.function("LLVMIsDeclaration", c_int, c_void_p)
        function = self.function("LLVMGetFirstFunction", c_void_p, c_void_p)(module)
        while function:
            if not is_declaration(function) and not has(function, _FUNCTION_INDEX, always):
                add(function, _FUNCTION_INDEX, create(context, never, 0))
            function = self.function("LLVMGetNextFunction", c_void_p, c_void_p)(function)

    def bitcode(self, module: c_void_p) -> bytes:
        # Room for a raw_fd_ostream, which is about a tenth of this.
        stream = ctypes.create_string_buffer(1024)
        open_stream = self.function(_FILE_STREAM, None, c_void_p, c_int, c_bool, c_bool, c_int)
        write = self.function(_WRITE_BITCODE, None, c_void_p, c_void_p, c_bool, c_void_p, c_bool, c_void_p)
        with memory_file() as file:
            # Unbuffered, and it keeps the order of uses, which can steer the compiler.
            open_stream(stream, file.fileno(), False, True, 0)
            write(module, stream, True, None, False, None)
            file.seek(0)
            return file.read()

    def disassemble(self, path: str) -> None:
        """Prints a bitcode file as text, as llvm-dis does."""
        module = self.parse(Path(path).read_bytes())
        os.write(1, self.function("LLVMPrintModuleToString", c_char_p, c_void_p)(module))


@cache
def _symbol_value(path: str, name: str) -> int:
    """Searches the bytes, as walking a million symbols would take longer than a thousand compiles."""
    with Path(path).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
        headers, count = struct.unpack_from("<Q12xH", image, 0x28)
        sections = list(_SECTION.iter_unpack(image[headers : headers + count * _SECTION.size]))
        for _, start, size, link in (section for section in sections if section[0] == _SYMTAB):
            _, names, names_size, _ = sections[link]
            for place in _places(image, name.encode() + b"\0", names, names_size):
                for entry in _places(image, struct.pack("<I", place), start, size):
                    if entry % _SYMBOL.size == 0:
                        return int(_SYMBOL.unpack_from(image, start + entry)[1])
    raise OSError(f"its symbol table lacks {name}")


def _places(image: mmap.mmap, wanted: bytes, start: int, size: int) -> Iterator[int]:
    place = start - 1
    while (place := image.find(wanted, place + 1, start + size)) >= 0:
        yield place - start
