"""Reads the GCN assembly that llc prints: instructions, labels, data and kernel descriptors."""

import codecs
import re
from dataclasses import dataclass, field

from kernel.errors import Unsupported
from kernel.symbols import Symbols

END_OF_FUNCTION = "end_of_function"
"""Stands after each function's last instruction, so that running past it is noticed."""

MAX_ZERO_BYTES = 64 << 20
"""One line can ask for any amount."""

_DATA_WIDTHS = {".byte": 1, ".short": 2, ".long": 4, ".quad": 8}
_ARGUMENT = re.compile(
    r"\.offset: +(\d+)\n(?: +\.pointee_align.*\n)? +"
    r"\.size: +(\d+)\n(?: +\.type_name.*\n)? +\.value_kind: +(\w+)"
)
_KERNEL_SYMBOL = re.compile(r"\.symbol: +['\"]?(.*)\.kd['\"]?\n")


@dataclass(slots=True)
class DataObject:
    """A variable or a table that the assembly defines."""

    writable: bool
    pieces: list[bytes | tuple[str, int]] = field(default_factory=list)
    """Plain bytes, or an expression with its width."""


@dataclass(frozen=True, slots=True)
class KernelArgument:
    """One argument as the kernel's metadata describes it."""

    offset: int
    size: int
    kind: str


@dataclass(slots=True)
class Descriptor:
    """What a runtime reads to launch a kernel."""

    settings: dict[str, str] = field(default_factory=dict)
    """The `.amdhsa_` directives, without that prefix."""
    arguments: list[KernelArgument] = field(default_factory=list)

    def number(self, setting: str, default: int = 0) -> int:
        value = self.settings.get(setting)
        if value is None:
            return default
        if not value.isdecimal():
            raise Unsupported(f"the expression '{value}' for .amdhsa_{setting}")
        return int(value)


@dataclass(slots=True)
class Listing:
    """A file of GCN assembly, split into its instructions, labels, data and kernels."""

    target_id: str = ""
    instructions: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """Per instruction, counted from 1."""
    labels: dict[str, int] = field(default_factory=dict)
    """The index of the instruction that follows."""
    objects: dict[str, DataObject] = field(default_factory=dict)
    kernels: dict[str, Descriptor] = field(default_factory=dict)


def read_listing(text: str) -> Listing:
    body, _, metadata = text.partition("\t.amdgpu_metadata\n")
    reader = _Reader()
    listing = reader.listing
    for number, raw in enumerate(body.split("\n"), 1):
        line = raw.strip()
        if not line or line[0] == ";":
            continue
        if ";" in line and not line.startswith(".asci"):
            line = line.partition(";")[0].rstrip()
        if line[-1] == ":":
            reader.label(line[:-1].strip('"'), number)
        elif line[0] == "." and not reader.is_raw_code(line):
            reader.directive(*line.split(None, 1))
        else:
            listing.instructions.append(line)
            listing.lines.append(number)
    symbols = Symbols(reader.definitions)
    for descriptor in listing.kernels.values():
        for name, value in descriptor.settings.items():
            if not value.isdecimal():
                descriptor.settings[name] = symbols.fold(value)
    for entry in metadata.split("\n  - ."):
        symbol = _KERNEL_SYMBOL.search(entry)
        if symbol and symbol[1] in listing.kernels:
            listing.kernels[symbol[1]].arguments = [
                KernelArgument(int(offset), int(size), kind)
                for offset, size, kind in _ARGUMENT.findall(entry)
            ]
    return listing


class _Reader:
    def __init__(self) -> None:
        self.listing = Listing()
        self.definitions: dict[str, str] = {}
        self._section = ".text"
        self._in_code = True
        self._zero_bytes = 0
        self._object: DataObject | None = None
        self._descriptor = Descriptor()
        self._declared_object = ""  # R600 keeps its constant data in .text.

    def label(self, name: str, line: int) -> None:
        listing = self.listing
        if self._section.startswith(".debug"):
            return
        if not self._in_code or name == self._declared_object:
            self._object = listing.objects[name] = DataObject(self._section_is_writable())
        elif name.startswith(".Lfunc_end"):
            listing.instructions.append(END_OF_FUNCTION)
            listing.lines.append(line)
        else:
            listing.labels[name] = len(listing.instructions)

    def is_raw_code(self, line: str) -> bool:
        """Numbers among the instructions would run, so they must not be skipped."""
        return self._in_code and self._object is None and line.startswith((*_DATA_WIDTHS, ".inst"))

    def _section_is_writable(self) -> bool:
        writable = self._section.startswith((".data", ".bss")) or ',"aw' in self._section
        return writable and not self._section.startswith(".data.rel.ro")

    def _filled(self, count: int, fill: int = 0) -> bytes:
        self._zero_bytes += count
        if self._zero_bytes > MAX_ZERO_BYTES:
            raise Unsupported(f"global variables of more than {MAX_ZERO_BYTES >> 20} MiB in all")
        return bytes([fill & 0xFF]) * count

    def directive(self, name: str, value: str = "") -> None:
        if name == ".amdhsa_kernel":
            self._descriptor = self.listing.kernels[value.strip('"')] = Descriptor()
        elif name.startswith(".amdhsa_"):
            self._descriptor.settings[name.removeprefix(".amdhsa_")] = value
        elif name in (".text", ".data", ".bss", ".section"):
            self._section = value.lstrip('"') if name == ".section" else name
            self._in_code = self._section.startswith(".text") or ',"ax' in value
            self._object = None
        elif name == ".set":
            symbol, _, expression = value.partition(",")
            self.definitions[symbol] = expression
        elif name == ".amdgcn_target":
            self.listing.target_id = value.strip('"')
        elif name == ".type" and value.endswith(",@object"):
            self._declared_object = value.removesuffix(",@object").strip('"')
        elif name == ".comm":
            symbol, size, _ = value.rsplit(",", 2)
            self.listing.objects[symbol.strip('"')] = DataObject(True, [self._filled(int(size))])
        elif self._object is not None:
            self._data(self._object, name, value)

    def _data(self, owner: DataObject, name: str, value: str) -> None:
        if name in _DATA_WIDTHS:
            owner.pieces.append((value, _DATA_WIDTHS[name]))
        elif name == ".zero":
            count, _, fill = value.partition(",")
            owner.pieces.append(self._filled(int(count), int(fill or 0)))
        elif name in (".ascii", ".asciz"):
            string = codecs.decode(value[1 : value.rindex('"')], "unicode_escape").encode("latin-1")
            owner.pieces.append(string + b"\0" * (name == ".asciz"))
        elif name == ".size":
            self._object = None
