"""A kernel's arguments other than its buffers, and what else it learns from its launch."""

from generators.builder.body import Body
from generators.builder.values import I8, I16, I32, Value, type_named
from generators.probes import probe

PROBES = {
    # No probe can tell the layout of the hidden arguments. The module flag for it is older than `ucmp`.
    "hidden_arguments": probe("i32 @llvm.ucmp.i32.i32(i32, i32)"),
}

_TYPES = ("i32", "i32", "i8", "i16", "i64", "v2i32", "v2i16")
_FIELDS = (*_TYPES, "v3i32", "v4i8", "v3i16", "v2i64", "v3i8")
# Enough vectors to put the next argument into another of R600's constant banks.
_BANK_FILLERS = 8
_CONSTANT = "ptr addrspace(4)"
# The offsets and types of the sizes of the grid and the workgroup, and of the number of dimensions.
_LAUNCH_FIELDS = {
    "dispatch": ((4, I16), (6, I16), (8, I16), (12, I32), (16, I32), (20, I32), (2, I16), (4, I32)),
    "implicitarg": ((0, I32), (4, I32), (8, I32), (12, I16), (14, I16), (16, I16), (18, I16), (64, I16)),
}


def _plain(body: Body) -> str:
    type = type_named(body.draw.one_of(_TYPES))
    return str(body.owe(Value(body.fresh("argument"), type, True)))


def _extended(body: Body) -> str:
    """A `bool`, a `char` or a `short`, as clang passes it."""
    type, name = body.pick.one_of(("i1", I8, I16)), body.fresh("argument")
    extension = body.pick.one_of(("zext", "sext"))
    body.owe(Value(body.emit(f"{extension} {type} {name} to i32"), I32, True))
    return f"{type} {'zeroext' if extension == 'zext' else 'signext'} {name}"


def _aggregate(body: Body) -> str:
    """A struct or an array, as a value or behind `byref`."""
    pick, name = body.pick, body.fresh("argument")
    fields = [type_named(pick.one_of(_FIELDS)) for _ in range(pick.between(1, 3))]
    type = pick.one_of(("{ %s }", "<{ %s }>")) % ", ".join(map(str, fields))
    if not pick.below(4):
        fields = fields[:1] * len(fields)
        type = f"[{len(fields)} x {fields[0]}]"
    is_byref = pick.below(2)
    for position, field in enumerate(fields):
        if is_byref:
            pointer = body.emit(f"getelementptr inbounds {type}, {_CONSTANT} {name}, i32 0, i32 {position}")
            align = 1 if type.startswith("<") else field.element.size
            value = body.emit(f"load {field}, {_CONSTANT} {pointer}, align {align}")
        else:
            value = body.emit(f"extractvalue {type} {name}, {position}")
        body.owe(Value(value, field, True))
    return f"{_CONSTANT} byref({type}) align {pick.one_of((16, 32))} {name}" if is_byref else f"{type} {name}"


def scalar_arguments(body: Body, parameters: list[str]) -> None:
    """Adds arguments whose values reach the output."""

    def add() -> None:
        if body.draw.maybe("distant_arguments"):
            parameters.extend(f"<16 x i32> {body.fresh('unused')}" for _ in range(_BANK_FILLERS))
        if body.draw.maybe("aggregate_argument"):
            parameters.append(body.pick.one_of((_aggregate, _aggregate, _extended))(body))
        else:
            parameters.append(_plain(body))

    body.draw.repeat(1, 4, add)


def launch_sizes(body: Body) -> None:
    """Reads sizes of the launch from the dispatch packet or the hidden arguments, as `blockDim` does."""
    source = "implicitarg" if body.pick.has("hidden_arguments") and body.maybe("hidden_sizes") else "dispatch"
    if source == "implicitarg":
        body.unit.module_flags["amdhsa_code_object_version"] = 500
    start = body.intrinsic(_CONSTANT, f"amdgcn.{source}.ptr")
    for _ in range(body.pick.between(1, 3)):
        offset, type = body.pick.one_of(_LAUNCH_FIELDS[source])
        pointer = body.emit(f"getelementptr inbounds i8, {_CONSTANT} {start}, i64 {offset}")
        load = f"load {type}, {_CONSTANT} {pointer}, align {type.size}, !invariant.load !{{}}"
        body.owe(Value(body.emit(load), type, True))
