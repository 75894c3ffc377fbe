"""The opcodes that LLVM builds a correctly rounded division from."""

import math
from fractions import Fraction

import numpy as np

from simulator.floats import fma
from simulator.gcn.convoy import Array
from simulator.gcn.opcodes import bits


def _exponent(value: Array) -> Array:
    info = np.finfo(value.dtype)
    return ((bits.unsigned(value) >> info.nmant) & ((1 << info.nexp) - 1)).astype(np.int32)


def _is_quotient_tiny(dividend: Array, divisor: Array) -> Array:
    """Whether the exact quotient is below the smallest normal number."""
    info = np.finfo(dividend.dtype)
    (above, high), (below, low) = np.frexp(np.abs(dividend)), np.frexp(np.abs(divisor))
    rounded = np.abs(dividend / divisor)
    # Only a quotient that rounds to that number itself may have been on either side of it.
    rounded_up = (rounded == info.smallest_normal) & (high - low - (above < below) < info.minexp)
    tiny: Array = (rounded < info.smallest_normal) | rounded_up
    return tiny


def _division_scale(dtype: type) -> int:
    return 64 if dtype is np.float32 else 128


def scale_for_division(value: Array, divisor: Array, dividend: Array) -> tuple[Array, Array]:
    """Keeps every step of a division clear of denormals. The mask says that the quotient was scaled.

    The manuals' pseudocode for this and for `v_div_fmas` does not divide correctly; this follows its intent.
    """
    info, step = np.finfo(value.dtype), _division_scale(value.dtype.type)
    tiny = info.smallest_normal
    huge_quotient = _exponent(dividend) - _exponent(divisor) >= 3 * info.maxexp // 4
    tiny_divisor = np.abs(divisor) < tiny
    tiny_reciprocal = np.abs(divisor) > 1 / tiny
    tiny_quotient = _is_quotient_tiny(dividend, divisor)
    cases = [
        (huge_quotient, step * (value == divisor), True),
        (tiny_divisor, step, False),
        (tiny_reciprocal & tiny_quotient, -step * (value == divisor), True),
        (tiny_reciprocal, -step, False),
        (tiny_quotient, step * (value == dividend), True),
        (_exponent(dividend) <= (23 if step == 64 else 53), step, False),
    ]
    conditions, exponents, scaled = zip(*cases, strict=True)
    zero = (divisor == 0) | (dividend == 0)
    result = np.where(zero, np.nan, np.ldexp(value, np.select(conditions, exponents, 0)))
    return result, np.select(conditions, scaled, False) & ~zero


def _as_double(magnitude: Fraction, bound_for: type) -> float:
    """For a single, rounded to odd: a quotient just beside a tie must survive the second rounding."""
    if magnitude >= 2**1024 - 2**970:
        return math.inf
    nearest = float(magnitude)
    if bound_for is np.float64 or nearest == magnitude or nearest / math.ulp(nearest) % 2:
        return nearest
    return math.nextafter(nearest, math.inf if magnitude > nearest else 0)


def fma_and_unscale(a: Array, b: Array, c: Array, scaled: Array) -> Array:
    """`v_div_fmas`: a fused multiply-add that undoes the scaling in the lanes that had it."""
    a, b, c, scaled = np.broadcast_arrays(a, b, c, scaled)
    result = fma(a, b, c)
    step = _division_scale(a.dtype.type)
    for lane in zip(*np.nonzero(scaled & np.isfinite(a) & np.isfinite(b) & np.isfinite(c)), strict=True):
        x, y, z = (Fraction(float(operand[lane])) for operand in (a, b, c))
        exact = (x * y + z) * Fraction(2) ** (step if abs(z) >= 1 else -step)
        result[lane] = math.copysign(_as_double(abs(exact), a.dtype.type), result[lane])
    return result


def fix_quotient(quotient: Array, divisor: Array, dividend: Array) -> Array:
    """`v_div_fixup`: gives the quotient its sign, and its value in the special cases."""
    info = np.finfo(quotient.dtype)
    plain = dividend / divisor
    special = ~np.isfinite(divisor) | ~np.isfinite(dividend) | (divisor == 0) | (dividend == 0)
    underflows = _exponent(dividend) - _exponent(divisor) < info.minexp - info.nmant - 1
    underflows &= quotient.itemsize > 2
    magnitude = np.where(underflows, 0, np.where(np.isnan(quotient), np.inf, quotient))
    return np.where(special, plain, np.copysign(magnitude, plain))
