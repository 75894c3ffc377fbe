"""Bit operations that scalar and vector opcodes share. Each works at the width of its first operand."""

import numpy as np

from simulator.gcn.convoy import Array

_REVERSED_BYTES = np.array([int(f"{byte:08b}"[::-1], 2) for byte in range(256)], np.uint8)


def same(value: Array) -> Array:
    """The value unchanged, which is what a move computes."""
    return value


def width_of(value: Array) -> int:
    """The bits in one element."""
    return 8 * value.itemsize


def unsigned(value: Array) -> Array:
    """The same bits, read as unsigned."""
    return value.view(f"u{value.itemsize}")


def wide(value: Array) -> Array:
    """The value extended to 64 bits, by its sign if it is signed."""
    return value.astype(np.int64 if value.dtype.kind == "i" else np.uint64)


def _amount(count: Array, like: Array) -> Array:
    amount: Array = (count & (width_of(like) - 1)).astype(like.dtype, copy=False)
    return amount


def shift_left(value: Array, count: Array) -> Array:
    """Shifts by the count modulo the width."""
    return value << _amount(count, value)


def shift_right(value: Array, count: Array) -> Array:
    """Shifts by the count modulo the width, arithmetically if the value is signed."""
    return value >> _amount(count, value)


def extract_field(value: Array, offset: Array, size: Array) -> Array:
    """The `size` bits from `offset` on.

    Sign-extends if `value` is signed. A field that passes the top takes the bits that the shift brings.
    """
    spare = (width_of(value) - np.minimum(size, width_of(value))).astype(value.dtype)
    return np.where(size == 0, 0, (shift_right(value, offset) << spare) >> spare)


def reverse(value: Array) -> Array:
    """The bits of each element in reverse order."""
    octets = np.ascontiguousarray(value).view(np.uint8)
    reversed_bits: Array = _REVERSED_BYTES[octets].view(value.dtype).byteswap()
    return reversed_bits


def lowest_one(value: Array) -> Array:
    """The position of the lowest set bit, or -1 for zero."""
    return np.where(value == 0, -1, np.bitwise_count(~value & (value - 1)).astype(np.int32))


def leading_zeros(value: Array) -> Array:
    """How many zeros stand above the highest set bit, or -1 for zero."""
    return lowest_one(reverse(value))


def leading_signs(value: Array) -> Array:
    """How many bits from the top equal the sign bit, or -1 if all do."""
    return leading_zeros(unsigned(value ^ (value >> (width_of(value) - 1))))


def multiply_high(a: Array, b: Array) -> Array:
    """The upper half of the 64-bit product of two dwords."""
    high: Array = (wide(a) * wide(b)) >> 32
    return high


def add_with_carry(a: Array, b: Array, carry: Array) -> tuple[Array, Array]:
    """The sum, and the carry out."""
    partial = a + b
    total = partial + carry
    return total, (partial < a) | (total < partial)


def subtract_with_borrow(a: Array, b: Array, borrow: Array) -> tuple[Array, Array]:
    """The difference, and the borrow out."""
    return a - b - borrow, (a < b) | ((a == b) & borrow)


def join_halves(low: Array, high: Array) -> Array:
    """A dword from two 16-bit halves."""
    return (unsigned(low).astype(np.uint32) & 0xFFFF) | (unsigned(high).astype(np.uint32) << 16)
