"""Reads types and values."""

import re
from functools import lru_cache

from kernel.errors import InvalidCase, Unsupported
from kernel.ir.float_literals import float_bits
from kernel.ir.model import CAST_OPCODES, INTEGER_OPCODES
from kernel.ir.tokens import Cursor
from kernel.ir.types import (
    FLOAT_BITS,
    I8,
    ArrayType,
    FloatType,
    IntType,
    OtherType,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from kernel.ir.values import (
    Aggregate,
    ConstantExpression,
    FloatConstant,
    GlobalRef,
    IntConstant,
    Keyword,
    Local,
    Value,
    Verbatim,
)

MAX_NESTING = 32
MAX_VECTOR_LENGTH = 1024
MAX_INTEGER_BITS = 1024

FLAGS = frozenset(
    {"nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw", "atomic", "volatile", "weak"}
    | {"nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "fast"}
)
KEYWORDS = frozenset(("null", "zeroinitializer", "undef", "poison"))
EXPRESSIONS = CAST_OPCODES | INTEGER_OPCODES | {"getelementptr", "icmp", "select"}
METADATA = OtherType("metadata")

_OTHER_TYPES = frozenset(("void", "metadata", "label", "token", "opaque", "fp128", "x86_fp80", "ppc_fp128"))
_UNMODELLED_CONSTANTS = frozenset(
    ("blockaddress", "dso_local_equivalent", "no_cfi", "fcmp", "extractelement", "insertelement", "none")
)
_POINTER_SUFFIXES = frozenset(("*", "addrspace"))


def _integer_type(bits: str) -> IntType:
    if len(bits) > 4 or not 0 < int(bits) <= MAX_INTEGER_BITS:
        raise Unsupported(f"the type i{bits[:20]}; integers have 1 to {MAX_INTEGER_BITS} bits")
    return IntType(int(bits))


def _vector_type(length: int, element: Type) -> VectorType:
    if not 0 < length <= MAX_VECTOR_LENGTH:
        raise Unsupported(f"a vector of {length} elements; vectors have 1 to {MAX_VECTOR_LENGTH}")
    return VectorType(length, element)


@lru_cache(1024)
def simple_type(token: str) -> Type | None:
    """The type that a single token spells, if it spells one."""
    if token in FLOAT_BITS:
        return FloatType(token)
    if token in _OTHER_TYPES:
        return OtherType(token)
    if found := re.fullmatch(r"i([0-9]+)", token):
        return _integer_type(found[1])
    if found := re.fullmatch(r"ptr(?: addrspace\((\d{1,8})\))?", token):
        return PointerType(int(found[1] or 0))
    if found := re.fullmatch(r"<(\d{1,20}) x i(\d+)>", token):
        return _vector_type(int(found[1]), _integer_type(found[2]))
    return None


def member_types(type_: Type) -> tuple[int, tuple[Type, ...]]:
    """How many members an aggregate or a vector has, and their types: just one where all are alike."""
    if isinstance(type_, StructType):
        return len(type_.fields), type_.fields
    return (type_.length, (type_.element,)) if isinstance(type_, ArrayType | VectorType) else (0, ())


class OperandReader(Cursor):
    """A cursor that reads types and values."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.locals: dict[str, Local] = {}
        self.awaited: dict[str, int] = {}
        """Locals that are used and not yet defined, with the line of the use."""
        self.global_uses: dict[GlobalRef, int] = {}
        self._named_types: dict[str, Type] = {}
        self._depth = 0

    def starts_type(self) -> bool:
        token = self.peek()
        return token[0] in "%<[{" or simple_type(token) is not None

    def type(self) -> Type:
        type_ = simple_type(self.tokens[self.at])
        if type_ is None:
            self._descend()
            type_ = self._compound_type()
            self._depth -= 1
        else:
            self.at += 1
        while self.tokens[self.at] in _POINTER_SUFFIXES:
            type_ = PointerType(self.address_space())
            self.accept("*")
        return type_

    def address_space(self) -> int:
        if not self.accept("addrspace"):
            return 0
        self.expect("(")
        space = self.number()
        self.expect(")")
        return space

    def named_type(self, name: str) -> Type:
        if name not in self._named_types:
            if name not in self.type_definitions:
                raise self.error(f"the type {name} is not defined")
            self._named_types[name] = OtherType(name)
            resume, self.at = self.at, self.type_definitions[name]
            body = self.type()
            self.at = resume
            if isinstance(body, StructType):
                self._named_types[name] = StructType(body.fields, body.packed, name)
            elif not isinstance(body, OtherType):
                self._named_types[name] = body
        return self._named_types[name]

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise InvalidCase(
                f"line {self.lines[self.at]}: types and constants may nest at most {MAX_NESTING} deep"
            )

    def _compound_type(self) -> Type:
        if self.peek()[0] == "%":
            return self.named_type(self.take())
        if self.accept("{"):
            return StructType(tuple(self.listed(self.type, "}")))
        opening = self.one_of(("[", "<"), "a type")
        if opening == "<" and self.accept("{"):
            fields = self.listed(self.type, "}")
            self.expect(">")
            return StructType(tuple(fields), packed=True)
        length = self.number()
        self.expect("x")
        element = self.type()
        self.expect("]" if opening == "[" else ">")
        if opening == "[":
            return ArrayType(length, element)
        if not isinstance(element, IntType | FloatType | PointerType):
            raise self.error(f"a vector cannot hold {element}")
        return _vector_type(length, element)

    def typed_value(self) -> Value:
        return self.value(self.type())

    def value(self, type_: Type) -> Value:
        token = self.tokens[self.at]
        if token[0] == "%":
            local = self.locals.get(token)
            if local is None:
                local = self.locals[token] = Local(type_, token)
                self.awaited[token] = self.lines[self.at]
            elif local.type is not type_ and local.type != type_:
                raise self.error(f"{token} is {local.type}, not {type_}")
            self.at += 1
            return local
        if isinstance(type_, IntType) and (integer := _integer(token, type_.bits)) is not None:
            self.at += 1
            return IntConstant(type_, integer)
        if token[0] == "@" and isinstance(type_, PointerType):
            reference = GlobalRef(type_, token)
            self.global_uses.setdefault(reference, self.lines[self.at])
            self.at += 1
            return reference
        if token in KEYWORDS and (token != "null" or isinstance(type_, PointerType)):
            return Keyword(type_, self.take())
        if isinstance(type_, FloatType) and (bits := float_bits(token, type_)) is not None:
            self.at += 1
            return FloatConstant(type_, bits)
        self._descend()
        value = self._compound_value(type_, token)
        self._depth -= 1
        return value

    def _compound_value(self, type_: Type, token: str) -> Value:
        if type_ == METADATA:
            return Verbatim(type_, self.rest_of_line((",", ")")))
        if token in _UNMODELLED_CONSTANTS:
            raise Unsupported(f"line {self.lines[self.at]}: the constant '{token}'")
        if token in EXPRESSIONS:
            return self._expression(type_)
        count, types = member_types(type_)
        elements: list[Value]
        if token.startswith('c"'):
            data = re.sub(rb"\\([0-9a-fA-F]{2}|\\)", _unescape, self.take()[2:-1].encode())
            elements = [IntConstant(I8, (byte ^ 128) - 128) for byte in data]
        elif isinstance(type_, VectorType) and self.accept("splat"):
            self.expect("(")
            elements = self.listed(self.typed_value, ")") * count
        elif isinstance(type_, StructType):
            if type_.packed:
                self.expect("<")
            self.expect("{")
            elements = self.listed(self.typed_value, "}")
            if type_.packed:
                self.expect(">")
        elif types and self.accept("<" if isinstance(type_, VectorType) else "["):
            elements = self.listed(self.typed_value, ">" if isinstance(type_, VectorType) else "]")
        else:
            raise self.expected(f"a value of type {type_}")
        if len(elements) != count or any(
            element.type != types[index % len(types)] or isinstance(element, Local)
            for index, element in enumerate(elements)
        ):
            raise self.error(f"the constant is no {type_}", self.lines[self.at - 1])
        return Aggregate(type_, tuple(elements))

    def _expression(self, type_: Type) -> Value:
        opcode = self.take()
        flags, start = self.words(FLAGS), self.at
        if self.accept("inrange"):
            self.skip()
            flags += (self.text_from(start),)
        predicate = self.take() if opcode == "icmp" else None
        self.expect("(")
        source_type = None
        if opcode == "getelementptr":
            source_type = self.type()
            self.expect(",")
        operands = [self.typed_value()]
        while self.accept(","):
            # Up to LLVM 18 a vtable's promise stood here. Dropping it only takes freedom from the compiler.
            self.accept("inrange")
            operands.append(self.typed_value())
        if opcode in CAST_OPCODES:
            self.expect("to")
            if self.type() != type_:
                raise self.error(f"the constant is no {type_}")
        self.expect(")")
        return ConstantExpression(type_, opcode, tuple(operands), flags, source_type, predicate)


def _unescape(escape: re.Match[bytes]) -> bytes:
    return b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 16)])


@lru_cache(4096)
def _integer(token: str, bits: int) -> int | None:
    if re.fullmatch(r"-?[0-9]{1,400}", token):
        value = int(token)
    elif re.fullmatch(r"u0x[0-9a-fA-F]+", token):
        value = int(token[1:], 16)
    else:
        return {"false": 0, "true": 1}.get(token) if bits == 1 else None
    half = 1 << (bits - 1)
    return value & 1 if bits == 1 else (value + half) % (2 * half) - half
