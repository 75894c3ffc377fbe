"""A module as plain lists and dicts, to edit in place. What the farm does not interpret stays text.

Names carry their sigil (`%x`, `%entry`, `@k`, `#0`, `!3`). Numbered names may have gaps or be out of
order, because the writer renumbers them.
"""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from kernel.ir.types import VOID, PointerType, Type
from kernel.ir.values import GlobalRef, Local, Value, rewrite

INTEGER_OPCODES = frozenset(
    ("add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor")
)
FLOAT_OPCODES = frozenset(("fadd", "fsub", "fmul", "fdiv", "frem"))
CAST_OPCODES = frozenset(
    ("trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp")
) | {"ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast"}
TERMINATORS = frozenset(("br", "switch", "ret", "unreachable"))


class Instruction(Struct, eq=False):
    """One IR instruction.

    Operands are in the order of the text, and instructions compare by identity.

    store          operands: value, pointer
    call           operands: the arguments; `callee` is apart
    phi            operands[i] comes from labels[i]
    br             operands: none or the condition; labels: one, or if true and if false
    switch         operands: the selector, then the cases; labels: the default, then one per case
    alloca         source_type is what it allocates; operands: none or the count
    getelementptr  source_type is what it steps over; operands: pointer, indices
    """

    opcode: str
    type: Type = VOID
    """Of the result."""
    name: str | None = None
    operands: list[Value] = field(default_factory=list)
    flags: tuple[str, ...] = ()
    """Words after the opcode: `nuw`, `inbounds`, `atomic`, `volatile`, `nnan`, `tail` and their like."""
    predicate: str | None = None
    """Of `icmp` and `fcmp`, and the operation of `atomicrmw`."""
    source_type: Type | None = None
    labels: list[str] = field(default_factory=list)
    indices: tuple[int, ...] = ()
    """Of `extractvalue` and `insertvalue`."""
    align: int | None = None
    orderings: tuple[str, ...] = ()
    scope: str | None = None
    """The name inside `syncscope`."""
    callee: Value | None = None
    prefix: str = ""
    """Of a call: calling convention and attributes of the result."""
    operand_attributes: tuple[str, ...] = ()
    """Of a call: the attributes of each argument, or empty if none has any."""
    suffix: str = ""
    """Of a call: function attributes and operand bundles."""
    metadata: dict[str, str] = field(default_factory=dict)
    """Such as {"!range": "!0"}."""
    line: int = 0

    @property
    def result(self) -> Local:
        assert self.name is not None
        return Local(self.type, self.name)

    @property
    def callee_name(self) -> str | None:
        """The name of the function that a direct call calls; else None."""
        return self.callee.name if isinstance(self.callee, GlobalRef) else None

    @property
    def uses(self) -> list[Value]:
        return self.operands if self.callee is None else [*self.operands, self.callee]

    def rewrite_uses(self, change: Callable[[Value], Value]) -> None:
        self.operands = [rewrite(operand, change) for operand in self.operands]
        if self.callee is not None:
            self.callee = rewrite(self.callee, change)

    def copy(self) -> "Instruction":
        return replace(self, operands=self.operands[:], labels=self.labels[:], metadata=self.metadata.copy())


class Block(Struct, eq=False):
    """A basic block."""

    name: str
    instructions: list[Instruction] = field(default_factory=list)

    @property
    def successors(self) -> list[str]:
        return self.instructions[-1].labels


class Parameter(Struct):
    """A parameter of a function."""

    type: Type
    name: str
    attributes: str = ""
    pointee: Type | None = None
    """The type inside `byref` or `byval`, which `attributes` spells too."""

    @property
    def value(self) -> Local:
        return Local(self.type, self.name)


class Function(Struct, eq=False):
    """A function's definition, or its declaration, which has no blocks."""

    name: str
    return_type: Type = VOID
    parameters: list[Parameter] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    prefix: str = ""
    """Between `define` and the return type: linkage, calling convention, attributes of the result."""
    suffix: str = ""
    """After the parameters: attributes and metadata."""
    variadic: bool = False
    line: int = 0

    @property
    def is_kernel(self) -> bool:
        return bool(self.blocks) and not {"amdgpu_kernel", "spir_kernel"}.isdisjoint(self.prefix.split())

    def instructions(self) -> Iterator[Instruction]:
        for block in self.blocks:
            yield from block.instructions

    def copy(self) -> "Function":
        blocks = [Block(block.name, [each.copy() for each in block.instructions]) for block in self.blocks]
        return replace(self, parameters=[replace(each) for each in self.parameters], blocks=blocks)


class Variable(Struct, eq=False):
    """A global variable, in any address space."""

    name: str
    type: Type
    """Of the contents."""
    space: int = 0
    initializer: Value | None = None
    align: int | None = None
    constant: bool = False
    prefix: str = ""
    """Linkage and its like, such as `internal unnamed_addr` or `external`."""
    externally_initialized: bool = False
    properties: tuple[str, ...] = ()
    """Such as `section "llvm.metadata"`."""
    metadata: dict[str, str] = field(default_factory=dict)
    line: int = 0

    @property
    def address(self) -> GlobalRef:
        return GlobalRef(PointerType(self.space), self.name)

    @property
    def is_local(self) -> bool:
        """Other modules cannot see it."""
        return not {"internal", "private"}.isdisjoint(self.prefix.split())


class Module(Struct, eq=False):
    """One file of IR."""

    comments: list[str] = field(default_factory=list)
    """The comment lines on top, which hold a case's header."""
    directives: list[str] = field(default_factory=list)
    """Whole lines: the triple, the data layout, comdats, aliases."""
    types: dict[str, Type] = field(default_factory=dict)
    variables: dict[str, Variable] = field(default_factory=dict)
    functions: dict[str, Function] = field(default_factory=dict)
    attribute_groups: dict[str, str] = field(default_factory=dict)
    """Such as {"#0": "nounwind"}."""
    metadata: dict[str, str] = field(default_factory=dict)
    """Such as {"!0": "!{i32 0, i32 64}"}."""

    @property
    def kernels(self) -> list[Function]:
        return [function for function in self.functions.values() if function.is_kernel]

    def attributes(self, suffix: str) -> str:
        """The suffix of a function or a call, with its attribute groups spelt out."""
        return re.sub(r"#\d+", lambda group: self.attribute_groups.get(group[0], ""), suffix)

    def attribute(self, function: Function, key: str) -> str | None:
        """The value of a quoted attribute, empty if it has none, or None if the function lacks it."""
        found = re.search(rf'"{re.escape(key)}"(?:\s*=\s*"([^"]*)")?', self.attributes(function.suffix))
        return (found[1] or "") if found else None

    def metadata_integers(self, node: str) -> list[int]:
        """The integers of a node that is given by its name or spelt out."""
        return [int(number) for number in re.findall(r"\bi\d+\s+(-?\d+)", self.metadata.get(node, node))]

    def copy(self) -> "Module":
        return Module(
            self.comments[:],
            self.directives[:],
            self.types.copy(),
            {name: replace(each, metadata=each.metadata.copy()) for name, each in self.variables.items()},
            {name: function.copy() for name, function in self.functions.items()},
            self.attribute_groups.copy(),
            self.metadata.copy(),
        )
