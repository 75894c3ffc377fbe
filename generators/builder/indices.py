"""Data-dependent indices. Every value that one can take is tracked, so its flags and bounds are exact."""

from collections.abc import Callable
from math import gcd
from typing import NamedTuple

from msgspec.structs import replace

from generators.builder.addressing import gep
from generators.builder.body import Body
from generators.builder.memory import SafePlace
from generators.builder.operands import scalar
from generators.builder.values import (
    I8,
    I16,
    I32,
    I64,
    Type,
    Value,
    floor_power,
    integer,
    lowest_bit,
    pick_number,
)

# Keeps `index * scale` from overflowing a 32-bit offset.
_FARTHEST = 1 << 30
_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "add": int.__add__,
    "sub": int.__sub__,
    "from": int.__rsub__,
    "mul": int.__mul__,
    "shl": int.__lshift__,
    "or": int.__or__,
    "xor": int.__xor__,
    "and": int.__and__,
    "lshr": int.__rshift__,
    "umax": max,
    "umin": min,
}
_MAY_WRAP = ("add", "sub", "from", "mul", "shl")


class Index(NamedTuple):
    """An integer value, with every number that it can take."""

    value: Value
    numbers: list[int]
    """All that it can be, read as unsigned."""


def as_signed(numbers: list[int], bits: int) -> list[int]:
    """Unsigned numbers of that width, read as signed."""
    half = 1 << bits - 1
    return [(number ^ half) - half for number in numbers]


def spread(numbers: list[int]) -> int:
    """The distance from the least number to the greatest."""
    return max(numbers) - min(numbers)


def seed_index(body: Body, type: Type, limit: int) -> Index:
    """An index from 0 to at most `limit`, which is 1 or more."""
    uniform = body.maybe("uniform_index")
    count = min(limit + 1, body.pick.one_of((4, 2, 8, 16, 7, 32, 64, 100, 128, 256)))
    form = body.pick.below(4)
    if form == 3 and not uniform and body.unit.items <= limit + 1:
        return Index(body.resize(body.item, type), list(range(body.unit.items)))
    source = scalar(body, type, uniform)
    if count & count - 1 and form:
        return Index(body.binary("urem", source, count), list(range(count)))
    count = floor_power(count)
    if count == 1 << type.bits:
        return Index(source, list(range(count)))
    if form == 2:
        return Index(body.binary("lshr", source, type.bits + 1 - count.bit_length()), list(range(count)))
    return Index(body.binary("and", source, count - 1), list(range(count)))


def outcomes(index: Index, operator: str, constant: int) -> list[int]:
    """The numbers that the index can take after the operation."""
    function, mask = _OPERATORS[operator], (1 << index.value.type.bits) - 1
    return [function(number, constant) & mask for number in index.numbers]


def apply(body: Body, index: Index, operator: str, constant: int) -> Index:
    """Emits an operation on the index and a constant. `from` is `constant - index`."""
    value, type = index.value, index.value.type
    numbers = outcomes(index, operator, constant)
    literal = Value(type.splat(constant), type, True)
    flags = _true_flags(index, operator, constant) if body.maybe("wrap_flags") else []
    if len(flags) == 2:
        flags = body.pick.one_of((flags, flags[:1], flags[1:]))
    if operator in ("umax", "umin"):
        name = body.intrinsic(type, f"{operator}.{type.suffix}", value, literal)
        return Index(Value(name, type, value.uniform), numbers)
    if operator == "from":
        return Index(body.binary(" ".join(("sub", *flags)), literal, value), numbers)
    return Index(body.binary(" ".join((operator, *flags)), value, literal), numbers)


def _true_flags(index: Index, operator: str, constant: int) -> list[str]:
    if operator not in _MAY_WRAP:
        return []
    function, bits = _OPERATORS[operator], index.value.type.bits

    def holds(numbers: list[int], constant: int, least: int) -> bool:
        # These operators are monotonic, so the extremes decide.
        return all(0 <= function(end, constant) - least < 1 << bits for end in (min(numbers), max(numbers)))

    nuw = holds(index.numbers, constant, 0)
    nsw = holds(as_signed(index.numbers, bits), as_signed([constant], bits)[0], -(1 << bits - 1))
    return ["nuw"] * nuw + ["nsw"] * nsw


def read_as(numbers: list[int], bits: int, extension: str) -> list[int]:
    """The numbers as a `zext` or a `sext` reads them."""
    return numbers if extension == "zext" else as_signed(numbers, bits)


def fits(numbers: list[int], limit: int, scale: int) -> bool:
    """Whether the numbers lie within `limit` of each other and, once scaled, not too far from zero."""
    return spread(numbers) <= limit and abs(numbers[0]) * scale < _FARTHEST


def _constant_for(body: Body, index: Index, operator: str) -> int:
    bits = index.value.type.bits
    if operator in ("shl", "lshr"):
        return body.pick.between(1, 3)
    if operator == "mul":
        return body.pick.one_of((2, 3, 4, 6, 5, 12, -1, -2, -4, 10)) % (1 << bits)
    if body.maybe("wild_index_constant"):
        return pick_number(body.pick, bits)
    top = max(index.numbers)
    if operator == "from":
        return body.pick.one_of((top, 0, top + 1, top // 2, 1)) % (1 << bits)
    return body.pick.one_of((1, top, 2, top + 1, 3, top // 2, top - top // 8, 16)) % (1 << bits)


def _retyped(body: Body, index: Index, extension: str, limit: int, scale: int) -> Index:
    type, cast = body.pick.one_of((I32, I8, I16, I64)), body.pick.one_of(("zext", "sext"))
    mask = (1 << type.bits) - 1
    numbers = [number & mask for number in read_as(index.numbers, index.value.type.bits, cast)]
    if not fits(read_as(numbers, type.bits, extension), limit, scale):
        return index
    return Index(body.resize(index.value, type, cast), numbers)


def pick_index(body: Body, limit: int, scale: int, extension: str, most_steps: int = 3) -> Index:
    """An index whose values, extended as told, lie within `limit` of each other.

    A step that would spread them further is left out.
    """
    type = integer(int(body.pick.choose("indices").removeprefix("index")))
    headroom = body.pick.one_of((1, 2, 6))
    ceiling = 127 if type is I8 and extension == "sext" and limit < 255 else limit
    index = seed_index(body, type, max(1, min(ceiling, limit // headroom)))
    for _ in range(body.pick.between(0, most_steps)):
        operator = body.pick.choose("index_steps").removeprefix("index_")
        if operator == "cast":
            index = _retyped(body, index, extension, limit, scale)
            continue
        constant = _constant_for(body, index, operator)
        numbers = read_as(outcomes(index, operator, constant), index.value.type.bits, extension)
        if spread(numbers) and fits(numbers, limit, scale):
            index = apply(body, index, operator, constant)
    return index


def index_type(body: Body, place: SafePlace) -> Type:
    """Picks the type of an index: i32, or an integer as wide as the place's pointer."""
    wide = body.maybe("wide_index")
    return integer(body.unit.pointer_bits(place.space)) if wide else I32


def stepped(body: Body, place: SafePlace, index: Index, scale: int, extension: str, type: Type) -> SafePlace:
    """Adds the index to the pointer. What is left is the room that all its values have in common."""
    numbers = read_as(index.numbers, index.value.type.bits, extension)
    low, high = min(numbers) * scale, max(numbers) * scale
    # getelementptr extends a narrow index by its sign, so that cast may be left to it.
    implicit = body.maybe("implicit_extension") and extension == "sext"
    value = index.value if implicit else body.resize(index.value, type, extension)
    first = numbers[0]
    return replace(
        place,
        pointer=gep(body, place, scale, value, low, high),
        start=place.start - low,
        room=place.room - (high - low),
        modulus=lowest_bit(gcd(*[number - first for number in numbers]) * scale, place.modulus),
        residue=place.residue + low,
        below=place.below + low,
        above=place.above - high,
        uniform=place.uniform and value.uniform,
    )


def indexed(body: Body, place: SafePlace, need: int) -> SafePlace:
    """Moves the pointer by a data-dependent amount, if `need` bytes of room can be kept."""
    scale = place.element.size
    if body.maybe("odd_scale"):
        scale = body.pick.one_of((1, 2, 4, 8, 16, 6, 12))
    limit = (place.room - need) // scale
    if limit < 1:
        return place
    extension = body.pick.one_of(("zext", "sext"))
    index = pick_index(body, limit, scale, extension)
    return stepped(body, place, index, scale, extension, index_type(body, place))
