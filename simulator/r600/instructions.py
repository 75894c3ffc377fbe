"""Decodes single lines: ALU instructions, fetches and control flow."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

from kernel.errors import Unsupported
from simulator.r600 import opcodes
from simulator.r600.located import Located

REGISTERS = 128
CHANNELS = "XYZW"
TRANS_SLOT = 4
BARRIER = "GROUP_BARRIER"
MASKED_STORE = "MEM_RAT MSKOR"

_INLINE_CONSTANTS = {"0.0": 0, "1": 1, "0.5": 0x3F000000, "1.0": 0x3F800000}


class OperandPlace(Enum):
    """Where an ALU operand's value lies."""

    REGISTER = auto()
    INDEXED = auto()
    """A register counted from AR.x."""
    PREVIOUS = auto()
    INLINE = auto()
    LITERAL = auto()
    BANK0 = auto()
    BANK1 = auto()
    QUEUE = auto()
    ADDRESS = auto()
    PREDICATE = auto()


@dataclass(frozen=True, slots=True)
class Operand:
    """A source or the destination of an ALU instruction, with its modifiers."""

    place: OperandPlace
    index: int = 0
    """4 * register + channel, a slot, a dword of a bank, or an inline constant's bits."""
    negated: bool = False
    absolute: bool = False


@dataclass(frozen=True, slots=True)
class AluForm:
    """What the text of an ALU instruction says, wherever it stands."""

    opcode: str
    ends_group: bool
    sources: tuple[Operand, ...] = ()
    destination: Operand | None = None
    """None for LDS instructions and barriers."""
    masked: bool = False
    predicate: bool | None = None
    """The value of the predicate bit that selects a lane, if any."""
    sets_mask: bool = False
    sets_predicate: bool = False
    pushes: bool = False


@dataclass(slots=True, eq=False)
class Alu(Located):
    """An ALU instruction on its line, with its slot in its group."""

    line: int
    text: str
    opcode: str
    form: AluForm
    slot: int = 0


@dataclass(slots=True)
class Group:
    """Instructions that all read before any writes."""

    members: list[Alu] = field(default_factory=list)
    literals: list[int] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Fetch(Located):
    """An instruction of a fetch clause, which loads from memory into registers."""

    line: int
    text: str
    opcode: str
    size: int
    destination: range
    address: int
    offset: int
    resource: int


@dataclass(slots=True, eq=False)
class Store(Located):
    """A control-flow instruction that writes registers to memory."""

    line: int
    text: str
    opcode: str
    data: tuple[int, ...]
    address: int
    ends_program: bool


@dataclass(slots=True, eq=False)
class Branch(Located):
    """A control-flow instruction that steers: a jump, a push or a pop, a part of a loop, or the end."""

    line: int
    text: str
    opcode: str
    target: int
    pops: int


@dataclass(slots=True, eq=False)
class AluClause(Located):
    """A control-flow instruction that runs groups of ALU instructions."""

    line: int
    text: str
    opcode: str
    address: int
    slots: int
    banks: tuple[range, range]
    """The dwords of constant buffer 0 that KC0 and KC1 lock."""
    groups: list[Group] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class FetchClause(Located):
    """A control-flow instruction that runs fetches."""

    line: int
    text: str
    opcode: str
    address: int
    slots: int
    fetches: list[Fetch] = field(default_factory=list)


Control = Store | Branch | AluClause | FetchClause | Alu
"""An ALU instruction belongs in a clause, but llc sometimes leaves one in the control-flow list."""

_ALU = re.compile(r"(MUL NON-IEEE|\w+) ?(\*?) ?(.*?),? ?(?:Pred_sel_(zero|one))? ?(?:BS:[\w/]+)?")
_DESTINATION = re.compile(r"(ExecMask,)?(Pred,)?(.+?)( \(MASKED\))?")
_MODIFIED = re.compile(r"(-?)(\|?)(.+?)\2")
_CHANNELLED = re.compile(
    r"(?:T(?P<register>\d+)|T\((?P<base>\d+) \+ AR\.x\)|KC(?P<bank>[01])\[(?P<line>\d+)\]|PV)"
    r"\.(?P<channel>[XYZW])(?(base)\+)"
)
_NAMED = {
    "PS": Operand(OperandPlace.PREVIOUS, TRANS_SLOT),
    "OQAP": Operand(OperandPlace.QUEUE),
    "AR.x": Operand(OperandPlace.ADDRESS),
    "PredicateBit": Operand(OperandPlace.PREDICATE),
    **{f"literal.{name}": Operand(OperandPlace.LITERAL, index) for index, name in enumerate("xyzw")},
    **{name: Operand(OperandPlace.INLINE, bits) for name, bits in _INLINE_CONSTANTS.items()},
}
_FETCH = re.compile(r"(VTX_READ_(8|16|32|64|128)) T(\d+)\.(X|XY|XYZW), T(\d+)\.X, (\d+), #([123])")
_STORE = re.compile(r"(MEM_RAT\w* \w+) T(\d+)(?:\.(X|XY|XW|XYZW))?, T(\d+)\.X(?:, ([01]))?")
_BANK = r"\[(?:CB0:(\d+)-(\d+))?\]"
_ALU_CLAUSE = re.compile(rf"(ALU|ALU_PUSH_BEFORE|ALU_POP_AFTER) (-?\d+), @(\d+), KC0{_BANK}, KC1{_BANK}")
_FETCH_CLAUSE = re.compile(r"(TEX|VTX) (\d+) @(\d+)")
_BRANCH = re.compile(
    r"(JUMP|ELSE|PUSH|POP|LOOP_START_DX10|LOOP_BREAK|END_LOOP) @(\d+)(?: POP:(\d+))?|(CF_END|RETURN)"
)


def _unmodelled(what: str, text: str) -> Unsupported:
    return Unsupported(f"the R600 {what} is not modelled, in `{text}`")


def _register(number: str, channel: str) -> int:
    if int(number) >= REGISTERS:
        raise Unsupported(f"the R600 register T{number} is not modelled")
    return 4 * int(number) + CHANNELS.index(channel)


@lru_cache(maxsize=4096)
def _operand(text: str) -> Operand | None:
    modified = _MODIFIED.fullmatch(text)
    if not modified:
        return None
    if named := _NAMED.get(modified[3]):
        place, index = named.place, named.index
    elif not (found := _CHANNELLED.fullmatch(modified[3])):
        return None
    elif found["register"]:
        place, index = OperandPlace.REGISTER, _register(found["register"], found["channel"])
    elif found["base"]:
        place, index = OperandPlace.INDEXED, _register(found["base"], found["channel"])
    elif found["bank"]:
        place = OperandPlace.BANK1 if found["bank"] == "1" else OperandPlace.BANK0
        index = 4 * int(found["line"]) + CHANNELS.index(found["channel"])
    else:
        place, index = OperandPlace.PREVIOUS, CHANNELS.index(found["channel"])
    return Operand(place, index, bool(modified[1]), bool(modified[2]))


def _sources(names: list[str], count: int, text: str) -> tuple[Operand, ...]:
    if len(names) != count:
        raise _unmodelled("operand list", text)
    sources = []
    for name in names:
        source = _operand(name)
        if source is None or source.place in (OperandPlace.ADDRESS, OperandPlace.PREDICATE):
            raise _unmodelled(f"operand {name}", text)
        sources.append(source)
    return tuple(sources)


def _lds_arity(opcode: str) -> int | None:
    if opcode in opcodes.LDS_ATOMICS:
        return opcodes.LDS_ATOMICS[opcode].arity
    return 1 if opcode in opcodes.LDS_READS else 2 if opcode in opcodes.LDS_WRITE_SIZES else None


@lru_cache(maxsize=16384)
def decode_alu(text: str) -> AluForm:
    if text == BARRIER:
        return AluForm(BARRIER, ends_group=True)
    found = _ALU.fullmatch(text)
    if not found:
        raise _unmodelled("instruction", text)
    opcode, ends_group, names = found[1], bool(found[2]), found[3].split(", ")
    predicate = found[4] == "one" if found[4] else None

    if arity := _lds_arity(opcode):
        returns = opcode.endswith("_RET")
        if returns and names.pop(0) != "OQAP":
            raise _unmodelled("operand list", text)
        # LLVM selects only the returning compare-and-store, but prints it without its _RET.
        pushes = returns or opcode == "LDS_CMPST"
        return AluForm(opcode, ends_group, _sources(names, arity, text), predicate=predicate, pushes=pushes)

    operation = opcodes.ALU.get(opcode) or opcodes.PREDICATE_TESTS.get(opcode)
    if operation is None:
        raise _unmodelled(f"opcode {opcode}", text)
    written = _DESTINATION.fullmatch(names[0])
    destination = written and _operand(written[3])
    is_test = opcode in opcodes.PREDICATE_TESTS
    special = OperandPlace.PREDICATE if is_test else OperandPlace.ADDRESS if opcode == "MOVA_INT" else None
    if (
        written is None
        or destination is None
        or destination.place not in ((special,) if special else (OperandPlace.REGISTER, OperandPlace.INDEXED))
        or destination != Operand(destination.place, destination.index)
        or ((written[1] or written[2]) and not is_test)
    ):
        raise _unmodelled(f"destination {names[0]}", text)
    sources = _sources(names[1:], operation.arity, text)
    masked, sets_mask, sets_predicate = bool(written[4]), bool(written[1]), bool(written[2])
    return AluForm(opcode, ends_group, sources, destination, masked, predicate, sets_mask, sets_predicate)


def decode_fetch(line: int, text: str) -> Fetch:
    found = _FETCH.fullmatch(text)
    if not found or len(found[4]) != max(int(found[2]) // 32, 1):
        raise _unmodelled("fetch", text)
    first = _register(found[3], "X")
    destination = range(first, first + len(found[4]))
    size, address = int(found[2]) // 8, _register(found[5], "X")
    return Fetch(line, text, found[1], size, destination, address, int(found[6]), int(found[7]))


def _stored_channels(opcode: str, printed: str | None, is_cayman: bool) -> str | None:
    if opcode in ("MEM_RAT_CACHELESS STORE_RAW", "MEM_RAT_CACHELESS STORE_DWORD"):
        # Without channels, a store could be 64 or 128 bits wide; `optimizer.cayman` adds them.
        return None if printed == "XW" else printed
    if opcode == MASKED_STORE:
        return printed if printed == "XW" else None
    if opcode not in opcodes.GLOBAL_ATOMICS or printed:
        return None
    if opcodes.GLOBAL_ATOMICS[opcode].arity == 2:
        return "X"
    # LLVM and Mesa disagree on which channel holds cayman's expected value.
    return None if is_cayman else "WX"


def decode_control(line: int, text: str, is_cayman: bool) -> Control:
    if found := _ALU_CLAUSE.fullmatch(text):
        start0, end0, start1, end1 = (4 * int(bound or 0) for bound in found.groups()[3:])
        banks = range(start0, end0), range(start1, end1)
        return AluClause(line, text, found[1], int(found[3]), int(found[2]) + 1, banks)
    if found := _FETCH_CLAUSE.fullmatch(text):
        return FetchClause(line, text, found[1], int(found[3]), int(found[2]) + 1)
    if found := _BRANCH.fullmatch(text):
        return Branch(line, text, found[1] or found[4], int(found[2] or 0), int(found[3] or 0))
    if (found := _STORE.fullmatch(text)) and (channels := _stored_channels(found[1], found[3], is_cayman)):
        data = tuple(_register(found[2], channel) for channel in channels)
        return Store(line, text, found[1], data, _register(found[4], "X"), found[5] == "1")
    opcode = text.split()[0].removesuffix("*")
    if opcode in opcodes.ALU or opcode in opcodes.PREDICATE_TESTS or _lds_arity(opcode):
        return Alu(line, text, opcode, decode_alu(text))
    raise _unmodelled("control-flow instruction", text)
