"""The integer types that kernels compute with, and the values that have them."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

from generators.picks import Pick


@dataclass(frozen=True, slots=True, eq=False)
class Type:
    """An integer type, or a vector of one. Made only by `integer`, so that equal types are identical."""

    bits: int
    lanes: int
    size: int
    text: str
    suffix: str
    """As in an intrinsic's name, and in a profile."""

    def __str__(self) -> str:
        return self.text

    @property
    def element(self) -> "Type":
        return integer(self.bits)

    def like(self, element: str) -> str:
        """The type with as many lanes of `element`."""
        return element if self.lanes == 1 else f"<{self.lanes} x {element}>"

    def splat(self, number: int) -> str:
        return self.literal([number] * self.lanes)

    def literal(self, numbers: list[int]) -> str:
        if self.lanes == 1:
            return str(signed(numbers[0], self.bits))
        return "<" + ", ".join(f"i{self.bits} {signed(number, self.bits)}" for number in numbers) + ">"


def integer(bits: int, lanes: int = 1) -> Type:
    """The integer type of that width, or a vector of it."""
    return type_named(f"i{bits}" if lanes == 1 else f"v{lanes}i{bits}")


@cache
def type_named(suffix: str) -> Type:
    """The type of a suffix such as `i32` or `v4i8`."""
    count, _, width = suffix.removeprefix("v").partition("i")
    lanes, bits = int(count or 1), int(width)
    return Type(bits, lanes, lanes * bits // 8, f"<{lanes} x i{bits}>" if count else suffix, suffix)


I8, I16, I32, I64 = (integer(bits) for bits in (8, 16, 32, 64))


@dataclass(slots=True, eq=False)
class Value:
    """An integer or a vector of integers that statements can use."""

    name: str
    type: Type
    uniform: bool = False
    """The same in every work-item of a group that computes it."""

    def __str__(self) -> str:
        return f"{self.type.text} {self.name}"


class Typed(Protocol):
    """Anything that prints as an operand: its type, then itself."""

    @property
    def type(self) -> object: ...


class Operand(NamedTuple):
    """An operand of any type, as text."""

    type: str
    text: str

    def __str__(self) -> str:
        return f"{self.type} {self.text}"


FALSE = Operand("i1", "false")


def signed(number: int, bits: int) -> int:
    """The number wrapped to a signed integer of that width."""
    half = 1 << (bits - 1)
    return (number + half) % (2 * half) - half


def lowest_bit(number: int, limit: int) -> int:
    """The largest power of two, up to `limit`, that divides `number`."""
    number |= limit
    return number & -number


def floor_power(number: int) -> int:
    """The largest power of two that is not above the number."""
    return 1 << (number.bit_length() - 1)


def pick_number(pick: Pick, bits: int) -> int:
    """Small numbers, neighbours of powers of two, runs of ones, byte masks and noise."""
    form, first, second = pick.below(6), pick.below(bits), pick.below(256)
    return (
        1 + second % 16,
        (1 << first) + second % 3 - 1,
        -(1 << first) + second % 3 - 1,
        ((2 << second % bits) - 1) << first,
        sum(0xFF << 8 * byte for byte in range(8) if (second + 1) >> byte & 1),
        (first * 256 + second + 1) * 0x9E3779B97F4A7C15 >> 7,
    )[form] % (1 << bits)


def pick_constant(pick: Pick, type: Type) -> Value:
    first = pick_number(pick, type.bits)
    step = pick.one_of((1, 0, 0x0123456789ABCDEF))
    return Value(type.literal([first + lane * step for lane in range(type.lanes)]), type, True)
