"""Sorted LDS layout: one struct at address 0 for what functions use, and one behind it for each kernel.

LLVM 19 and later take the result as already lowered, and keep its addresses.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import count

from msgspec.structs import replace

from kernel.ir.layout import DataLayout, align_up
from kernel.ir.lds import MODULE_STRUCT, USED_LISTS, LdsUse, LdsVariable, globals_in, kernel_struct
from kernel.ir.model import Function, Instruction, Module, Variable
from kernel.ir.types import I8, I32, LDS, ArrayType, PointerType, StructType, Type
from kernel.ir.values import Aggregate, ConstantExpression, GlobalRef, IntConstant, Keyword, Value, rewrite


class LayoutFault(StrEnum):
    """A mistake that the model of LDS layout can be told to make."""

    FIELD_ALIGNMENT_IGNORED = "field-alignment-ignored"
    PADDING_NOT_COUNTED = "padding-not-counted"
    CONSTANT_USE_MISSED = "constant-use-missed"
    PAYS_FOR_OTHER_KERNELS = "pays-for-other-kernels"
    FIRST_KERNEL_TAKES_ALL_USES = "first-kernel-takes-all-uses"
    USED_LIST_NOT_UPDATED = "used-list-not-updated"
    STRUCT_ALIGNMENT_IGNORED = "struct-alignment-ignored"
    MODULE_STRUCT_FORGOTTEN = "module-struct-forgotten"
    RANGE_SPANS_STRUCT = "range-spans-struct"
    STALE_FUNCTION_ADDRESS = "stale-function-address"


@dataclass(frozen=True, slots=True)
class Packing:
    """Where variables lie in one struct, with its size and alignment."""

    offsets: dict[str, int]
    """In rising order."""
    size: int
    align: int


def pack(variables: Iterable[LdsVariable]) -> Packing:
    """Lays variables out in one struct.

    Most aligned and largest first, except that a variable which needs less padding goes ahead.
    """
    waiting = sorted(variables, key=lambda variable: (-variable.align, -variable.size, variable.name))
    offsets, end, align = {}, 0, waiting[0].align if waiting else 1
    while waiting:
        chosen = min(waiting, key=lambda variable: -end % variable.align)
        waiting.remove(chosen)
        offsets[chosen.name] = align_up(end, chosen.align)
        end = offsets[chosen.name] + chosen.size
    return Packing(offsets, end, align)


def lower_lds(module: Module, layout: DataLayout, fault: LayoutFault | None = None) -> None:
    """Packs the module's LDS variables into structs, unless dynamic LDS is used outside a kernel."""
    use = LdsUse(module, layout)
    shared = use.named_by(use.helpers) | use.in_initializers(module.variables.keys() - USED_LISTS)
    # Dynamic LDS in a function needs a table of addresses by kernel, which this model leaves to LLVM.
    if not any(use.variables[name].dynamic for name in shared):
        _Lowering(use, fault).run(shared)


class _Lowering:
    def __init__(self, use: LdsUse, fault: LayoutFault | None) -> None:
        self.use, self.module, self.fault = use, use.module, fault
        self.static = {name for name, variable in use.variables.items() if not variable.dynamic}

    def run(self, shared: set[str]) -> None:
        functions = list(self.module.functions.values())
        module_end = 0
        if shared:
            fields, module_end = self.add_struct(MODULE_STRUCT, shared, 0)
            if self.fault is LayoutFault.STALE_FUNCTION_ADDRESS:
                helpers = [function for function in functions if not function.is_kernel]
                _redirect(helpers, self.unsorted_fields(shared))
            _redirect(functions, fields)
            self.redirect_initializers(fields)

        lowered = set(shared)
        for kernel in self.module.kernels:
            end = 0
            if any(variable.name in shared for variable in self.use.reachable(kernel.name)):
                self.mark_used(kernel, MODULE_STRUCT)
                end = module_end
            if own := (self.named_by(kernel) & self.static) - shared:
                start = 0 if self.fault is LayoutFault.MODULE_STRUCT_FORGOTTEN else end
                fields, own_end = self.add_struct(kernel_struct(kernel.name), own, start)
                everywhere = self.fault is LayoutFault.FIRST_KERNEL_TAKES_ALL_USES
                _redirect(functions if everywhere else [kernel], fields)
                lowered |= own
                end = max(end, own_end)
            if end:
                # Attributes follow `unnamed_addr`, and precede all else.
                attribute = rf'\g<0> "amdgpu-lds-size"="{end}" '
                kernel.suffix = re.sub(r"^\s*(\w*unnamed_addr)?", attribute, kernel.suffix)
        self.erase(lowered)

    def named_by(self, kernel: Function) -> set[str]:
        if self.fault is LayoutFault.PAYS_FOR_OTHER_KERNELS:
            return self.use.named_by(other.name for other in self.module.kernels)
        if self.fault is LayoutFault.CONSTANT_USE_MISSED:
            operands = [operand for instruction in kernel.instructions() for operand in instruction.operands]
            return {operand.name for operand in operands if isinstance(operand, GlobalRef)}
        return self.use.named[kernel.name]

    def add_struct(self, name: str, members: set[str], first_free: int) -> tuple[dict[str, Value], int]:
        """Returns the address of each member's field, and where the struct ends in the frame."""
        variables = [self.use.variables[member] for member in members]
        if self.fault is LayoutFault.FIELD_ALIGNMENT_IGNORED:
            variables = [LdsVariable(each.name, each.size, 1, each.dynamic) for each in variables]
        packing = pack(variables)
        types: list[Type] = []
        indices: dict[str, int] = {}
        end = 0
        for member, offset in packing.offsets.items():
            if offset > end:
                types.append(ArrayType(offset - end, I8))
            indices[member] = len(indices if self.fault is LayoutFault.PADDING_NOT_COUNTED else types)
            types.append(self.module.variables[member].type)
            end = offset + self.use.variables[member].size

        align = min(packing.align, 4) if self.fault is LayoutFault.STRUCT_ALIGNMENT_IGNORED else packing.align
        address = align_up(first_free, align)
        limit = address + (packing.size if self.fault is LayoutFault.RANGE_SPANS_STRUCT else 1)
        node = next(node for number in count() if (node := f"!{number}") not in self.module.metadata)
        self.module.metadata[node] = f"!{{i32 {address}, i32 {limit}}}"
        type_ = StructType(tuple(types), packed=True)
        struct = self.module.variables[name] = Variable(
            name,
            type_,
            LDS,
            Keyword(type_, "poison"),
            align,
            prefix="internal",
            metadata={"!absolute_symbol": node},
        )
        return {member: _element(struct, type_, 0, index) for member, index in indices.items()}, address + end

    def unsorted_fields(self, members: set[str]) -> dict[str, Value]:
        """Where the members would lie in the module struct in the order of their declarations."""
        fields, end = {}, 0
        for name, variable in self.use.variables.items():
            if name in members:
                offset = align_up(end, variable.align)
                fields[name] = _element(self.module.variables[MODULE_STRUCT], I8, offset)
                end = offset + variable.size
        return fields

    def mark_used(self, kernel: Function, struct: str) -> None:
        """As LLVM does, so that later passes know of a struct which only the kernel's callees name."""
        nothing = self.module.functions.setdefault("@llvm.donothing", Function("@llvm.donothing"))
        bundle = f'[ "ExplicitUse"({PointerType(LDS)} {struct}) ]'
        call = Instruction("call", callee=GlobalRef(PointerType(), nothing.name), suffix=bundle)
        kernel.blocks[0].instructions.insert(0, call)

    def redirect_initializers(self, fields: Mapping[str, Value]) -> None:
        for name, variable in self.module.variables.items():
            if name not in USED_LISTS and variable.initializer is not None:
                variable.initializer = rewrite(variable.initializer, lambda value: _follow(value, fields))

    def erase(self, lowered: set[str]) -> None:
        """A variable that only a used list names stays, and costs no kernel anything."""
        if self.fault is not LayoutFault.USED_LIST_NOT_UPDATED:
            for name in self.module.variables.keys() & USED_LISTS:
                self.drop_from_list(name, lowered)
        _redirect(
            self.module.functions.values(), dict.fromkeys(self.static, Keyword(PointerType(LDS), "poison"))
        )
        for name in self.static - self.use.in_initializers(USED_LISTS):
            del self.module.variables[name]

    def drop_from_list(self, name: str, lowered: set[str]) -> None:
        used = self.module.variables[name]
        if isinstance(used.initializer, Aggregate) and isinstance(used.type, ArrayType):
            kept = tuple(
                entry for entry in used.initializer.elements if lowered.isdisjoint(globals_in([entry]))
            )
            used.type = replace(used.type, length=len(kept))
            used.initializer = Aggregate(used.type, kept)
            if not kept:
                del self.module.variables[name]


def _element(struct: Variable, stepped_over: Type, *indices: int) -> Value:
    operands: tuple[Value, ...] = (struct.address, *(IntConstant(I32, index) for index in indices))
    return ConstantExpression(PointerType(LDS), "getelementptr", operands, source_type=stepped_over)


def _follow(value: Value, fields: Mapping[str, Value]) -> Value:
    return fields.get(value.name, value) if isinstance(value, GlobalRef) else value


def _redirect(functions: Iterable[Function], fields: Mapping[str, Value]) -> None:
    for function in functions:
        for instruction in function.instructions():
            instruction.rewrite_uses(lambda value: _follow(value, fields))
