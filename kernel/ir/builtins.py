"""Defines the OpenCL built-ins that clang leaves to a device library: ids, barriers and integer atomics.

The definitions are plain IR, so the compiler and the reference read the same thing.
"""

import re
from collections.abc import Callable

BUILTIN_MARK = '"ldsfarm-builtin"'

_DECLARATION = re.compile(
    r"^[ \t]*declare\b[^@\n]*?\b(?P<result>void|i32|i64) @(?P<symbol>(?:_Z|__ockl_)\w+)\((?P<parameters>.*)",
    re.MULTILINE,
)
_PARAMETER_TYPE = re.compile(r"(?:^|,)\s*(i32|i64|ptr(?: addrspace\(\d\))?)")
_FENCE = 'fence syncscope("workgroup")'
_ATOMICS = {"inc": "add", "dec": "sub"} | {
    name: name for name in ("add", "sub", "xchg", "min", "max", "and", "or", "xor")
}


class _Body:
    """The lines of one definition. Methods return the name of an i32."""

    def __init__(self, r600: bool, intrinsics: dict[str, str]) -> None:
        self.lines: list[str] = []
        self.r600 = r600
        self._intrinsics = intrinsics

    def value(self, text: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def call(self, result: str, intrinsic: str) -> str:
        self._intrinsics[f"@llvm.{intrinsic}("] = f"declare {result} @llvm.{intrinsic}()"
        return f"call {result} @llvm.{intrinsic}()"

    def _register(self, gcn: str, r600: str, axis: int) -> str:
        return self.value(self.call("i32", f"{f'r600.read.{r600}' if self.r600 else gcn}.{'xyz'[axis]}"))

    def packet_field(self, type_: str, offset: int) -> str:
        packet = self.value(self.call("ptr addrspace(4)", "amdgcn.dispatch.ptr"))
        address = self.value(f"getelementptr inbounds i8, ptr addrspace(4) {packet}, i64 {offset}")
        field = self.value(f"load {type_}, ptr addrspace(4) {address}, !invariant.load !{{}}")
        return field if type_ == "i32" else self.value(f"zext {type_} {field} to i32")

    def local_id(self, axis: int) -> str:
        return self._register("amdgcn.workitem.id", "tidig", axis)

    def group_id(self, axis: int) -> str:
        return self._register("amdgcn.workgroup.id", "tgid", axis)

    def local_size(self, axis: int) -> str:
        return self._register("", "local.size", axis) if self.r600 else self.packet_field("i16", 4 + 2 * axis)

    def global_size(self, axis: int) -> str:
        return (
            self._register("", "global.size", axis) if self.r600 else self.packet_field("i32", 12 + 4 * axis)
        )

    def num_groups(self, axis: int) -> str:
        if self.r600:
            return self._register("", "ngroups", axis)
        return self.value(f"udiv i32 {self.global_size(axis)}, {self.local_size(axis)}")

    def global_id(self, axis: int) -> str:
        start = self.value(f"mul i32 {self.group_id(axis)}, {self.local_size(axis)}")
        return self.value(f"add i32 {start}, {self.local_id(axis)}")


Query = Callable[["_Body", int], str]

# Each with its answer for a dimension past the third.
_QUERIES: dict[str, tuple[Query, str]] = {
    "get_local_id": (_Body.local_id, "0"),
    "get_group_id": (_Body.group_id, "0"),
    "get_global_id": (_Body.global_id, "0"),
    "get_global_offset": (lambda body, axis: "0", "0"),
    "get_local_size": (_Body.local_size, "1"),
    "get_enqueued_local_size": (_Body.local_size, "1"),
    "get_global_size": (_Body.global_size, "1"),
    "get_num_groups": (_Body.num_groups, "1"),
}
_LINEAR_IDS: dict[str, tuple[Query, Query]] = {
    "get_local_linear_id": (_Body.local_id, _Body.local_size),
    "get_global_linear_id": (_Body.global_id, _Body.global_size),
}


def with_builtins(text: str) -> str:
    """The text with definitions for the built-ins that it declares.

    Each such declaration becomes a blank line and its definition goes last, so no line moves.
    """
    if "@_Z" not in text and "@__ockl_" not in text:
        return text
    r600 = bool(re.search(r'^\s*target\s+triple\s*=\s*"r600', text, re.MULTILINE))
    intrinsics: dict[str, str] = {}
    definitions: list[str] = []

    def define(found: re.Match[str]) -> str:
        result, symbol = found["result"], found["symbol"]
        types = _PARAMETER_TYPE.findall(found["parameters"])
        body = _Body(r600, intrinsics)
        returned = _implement(body, symbol, result, types)
        if returned is None:
            return found[0]
        parameters = ", ".join(f"{type_} %a{index}" for index, type_ in enumerate(types))
        convention = "spir_func " if "spir_func" in found[0] else ""
        signature = f"{convention}{result} @{symbol}({parameters})"
        head = f"define internal {signature} alwaysinline convergent {BUILTIN_MARK} {{"
        definitions.append("\n  ".join([head, *body.lines, f"ret {result} {returned}".strip()]) + "\n}\n")
        return ""

    kept = _DECLARATION.sub(define, text)
    if not definitions:
        return text
    declared = "\n".join(re.findall(r"^[ \t]*declare\b.*", text, re.MULTILINE))
    missing = [f"{line}\n" for name, line in intrinsics.items() if name not in declared]
    return "\n".join([kept, *definitions, "".join(missing)])


def _implement(body: _Body, symbol: str, result: str, types: list[str]) -> str | None:
    """Fills the body and gives what it returns, or None if the symbol is no built-in of ours."""
    mangled = re.fullmatch(r"_Z(\d{1,2})(\D.*)", symbol)
    name = mangled[2][: int(mangled[1])] if mangled else symbol.removeprefix("__ockl_")
    if result == "void":
        return _synchronize(body, name)
    if name in _QUERIES and types == ["i32"]:
        query, answer = _QUERIES[name]
        for axis in range(3):
            chosen = body.value(f"icmp eq i32 %a0, {axis}")
            answer = body.value(f"select i1 {chosen}, i32 {query(body, axis)}, i32 {answer}")
    elif name in _LINEAR_IDS:
        index, size = _LINEAR_IDS[name]
        answer = index(body, 2)
        for axis in (1, 0):
            scaled = body.value(f"mul i32 {answer}, {size(body, axis)}")
            answer = body.value(f"add i32 {scaled}, {index(body, axis)}")
    elif name == "get_work_dim" and not body.r600:
        answer = body.packet_field("i16", 2)
    else:
        return _atomic(body, name, result, types, signed=symbol[-1] in "il")
    return answer if result == "i32" else body.value(f"zext i32 {answer} to i64")


def _synchronize(body: _Body, name: str) -> str | None:
    if name in ("barrier", "work_group_barrier"):
        if body.r600:
            body.lines.append(body.call("void", "r600.group.barrier"))
        else:
            body.lines += [f"{_FENCE} release", body.call("void", "amdgcn.s.barrier"), f"{_FENCE} acquire"]
    elif name in ("mem_fence", "read_mem_fence", "write_mem_fence") and not body.r600:
        body.lines.append(f"{_FENCE} acq_rel")
    else:
        return None
    return ""


def _atomic(body: _Body, name: str, result: str, types: list[str], signed: bool) -> str | None:
    family, _, verb = name.partition("_")
    if family not in ("atomic", "atom") or verb not in _ATOMICS or not types or "ptr" not in types[0]:
        return None
    operation = ("u" if verb in ("min", "max") and not signed else "") + _ATOMICS[verb]
    operand = "%a1" if len(types) > 1 else "1"
    scope = "" if body.r600 else ' syncscope("agent")'
    return body.value(f"atomicrmw {operation} {types[0]} %a0, {result} {operand}{scope} monotonic")
