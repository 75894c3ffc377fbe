"""What LLVM's LDS pass says: the frames, read from the module as the pass leaves it.

The pass drops the names of variables but keeps their types. So each variable first gets a struct
type of its own, with the same size, alignment and uses, and is looked for by that type afterwards.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from kernel.ir.layout import DataLayout, align_up
from kernel.ir.lds import MODULE_STRUCT, USED_LISTS, LdsUse, LdsVariable, globals_in, kernel_struct
from kernel.ir.model import Function, Module
from kernel.ir.types import I8, ArrayType, StructType, Type
from kernel.ir.values import Aggregate, Keyword
from oracle.layout.frames import LdsSlot

_OFFSET_TABLE = "@llvm.amdgcn.lds.offset.table"
_LARGEST_SMALL_VARIABLE = 16
_KERNEL_ID = re.compile(r"!llvm\.amdgcn\.lds\.kernel\.id\s+(!\d+)")


@dataclass(frozen=True, slots=True)
class Placed:
    """A struct in a kernel's frame."""

    name: str
    address: int
    align: int
    size: int
    recorded: tuple[int, ...] | None
    """Its `!absolute_symbol`. LLVM 15 and 16 record none; `address` then follows from the order."""
    slots: tuple[LdsSlot, ...]


@dataclass(slots=True)
class LoweredKernel:
    """What the LDS pass did with one kernel's variables."""

    structs: list[Placed] = field(default_factory=list)
    loose: set[str] = field(default_factory=set)
    """Variables that the kernel itself names and the pass left for instruction selection to place."""
    stranded: set[str] = field(default_factory=set)
    """Variables that a function which may run still names, though the pass gave them no address there."""
    foreign: dict[str, str] = field(default_factory=dict)
    """What the kernel's functions or its row of the offset table name outside its frame, and which does."""
    still_listed: set[str] = field(default_factory=set)
    """Variables that became fields, while `llvm.used` or `llvm.compiler.used` still holds the original."""
    dynamic_address: int | None = None


def tag_variables(use: LdsUse) -> tuple[Module, dict[str, LdsVariable]]:
    """A module to hand to the pass, and the variable that each of its new types stands for."""
    module, tags = use.module.copy(), {}
    for index, (name, source) in enumerate(use.variables.items()):
        variable = module.variables[name]
        if not source.dynamic:
            tag = f"%ldsfarm.variable.{index}"
            tags[tag] = source
            # Where the file names no alignment, LLVM gives 8 to a small struct, and so would to the tag.
            if source.size <= _LARGEST_SMALL_VARIABLE and not _is_of_structs(variable.type):
                variable.align = source.align
            # A linker merges types with equal bodies. This field takes no room, and makes each body differ.
            mark = ArrayType(0, ArrayType(index, I8))
            variable.type = module.types[tag] = StructType((variable.type, mark), name=tag)
            if isinstance(variable.initializer, Keyword):
                variable.initializer = replace(variable.initializer, type=variable.type)
    return module, tags


def _is_of_structs(type_: Type) -> bool:
    return _is_of_structs(type_.element) if isinstance(type_, ArrayType) else isinstance(type_, StructType)


class Lowering:
    """Reads each kernel's frame from the module that the LDS pass left."""

    def __init__(self, dumped: Module, tags: Mapping[str, LdsVariable], layout: DataLayout) -> None:
        self._module, self._tags, self._layout = dumped, tags, layout
        self._use = LdsUse(dumped, layout)

    def kernel(self, name: str) -> LoweredKernel:
        function, named = self._module.functions[name], self._use.named[name]
        lowered = LoweredKernel()
        own = [kernel_struct(name)] if kernel_struct(name) in self._use.variables else []
        shared = [MODULE_STRUCT] if MODULE_STRUCT in named else []
        others = sorted(each for each in named - {*shared, *own} if not self._use.variables[each].dynamic)
        fixed = [each for each in others if self._recorded(each)]
        end = 0
        for struct in (*shared, *own, *fixed):
            lowered.structs.append(self._place(struct, end))
            end = lowered.structs[-1].address + lowered.structs[-1].size
        lowered.loose = {variable for each in others if each not in fixed for variable in self._held_by(each)}

        in_functions = self._use.named_by(self._use.may_run(name) - {name})
        lowered.stranded = {each for each in in_functions if self._held_by(each) == [each]} - set(fixed)

        users = {each: self._use.named[each] for each in sorted(self._use.called_directly(name))}
        users["the offset table"] = self._table_row(function)
        lowered.foreign = {
            each: user
            for user, names in users.items()
            for each in sorted(names - {*shared, *own, *others})
            if self._held_by(each)
        }
        fields = {slot.variable for struct in lowered.structs for slot in struct.slots if slot.part}
        lowered.still_listed = fields & self._use.in_initializers(USED_LISTS)
        dynamic = f"@llvm.amdgcn.{name[1:]}.dynlds"
        if dynamic in named and (recorded := self._recorded(dynamic)):
            lowered.dynamic_address = recorded[0]
        return lowered

    def _recorded(self, name: str) -> tuple[int, ...] | None:
        node = self._module.variables[name].metadata.get("!absolute_symbol")
        return tuple(self._module.metadata_integers(node)) if node else None

    def _place(self, name: str, first_free: int) -> Placed:
        struct, recorded = self._use.variables[name], self._recorded(name)
        address = recorded[0] if recorded else align_up(first_free, struct.align)
        part = "module struct" if name == MODULE_STRUCT else "kernel struct" if "llvm.amdgcn." in name else ""
        slots = tuple(
            LdsSlot(variable.name, offset, variable.size, variable.align, part)
            for variable, offset in self._fields(self._module.variables[name].type, address)
        )
        return Placed(name, address, struct.align, struct.size, recorded, slots)

    def _fields(self, type_: Type, address: int) -> Iterator[tuple[LdsVariable, int]]:
        if not isinstance(type_, StructType):
            return
        if type_.name and type_.name in self._tags:
            yield self._tags[type_.name], address
        else:
            for inner, offset in zip(type_.fields, self._layout.offsets(type_), strict=True):
                yield from self._fields(inner, address + offset)

    def _held_by(self, name: str) -> list[str]:
        return [variable.name for variable, _ in self._fields(self._module.variables[name].type, 0)]

    def _table_row(self, kernel: Function) -> set[str]:
        table, node = self._module.variables.get(_OFFSET_TABLE), _KERNEL_ID.search(kernel.suffix)
        if table is None or node is None or not isinstance(table.initializer, Aggregate):
            return set()
        (row,) = self._module.metadata_integers(node[1])
        return globals_in(table.initializer.elements[row : row + 1]) & self._use.variables.keys()
