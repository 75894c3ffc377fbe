"""Floating-point opcodes, vector and scalar. Rounding is always to nearest even.

Hardware's reciprocal and square root are approximate; here they are exact.
LLVM's divisions must come out right for any result that the manuals allow, and this is one.
"""

import math
import operator
from fractions import Fraction
from functools import partial

import numpy as np

from simulator.floats import flush_denormals, fma
from simulator.gcn.convoy import Array
from simulator.gcn.opcodes import bits
from simulator.gcn.opcodes.table import Compute, Table

table = Table()
define = table.define


def _is_signalling(value: Array) -> Array:
    quiet_bit = 1 << np.finfo(value.dtype).nmant - 1
    signalling: Array = np.isnan(value) & (bits.unsigned(value) & quiet_bit == 0)
    return signalling


def _quieted(value: Array) -> Array:
    """NumPy's conversions to and from halves leave a NaN signalling. Hardware's do not."""
    product: Array = value * 1
    return product


def _extreme(larger: bool, nans: str, a: Array, b: Array) -> Array:
    """`nans` says which NaN operands make the result a NaN: `any`, `signalling` or `none`."""
    a_wins = np.where(a == b, np.signbit(a) != larger, (a > b) == larger)
    number = np.where(np.isnan(b) | a_wins & ~np.isnan(a), a, b)
    if nans == "any":
        spoilt = np.isnan(a) | np.isnan(b)
    elif nans == "signalling":
        spoilt = _is_signalling(a) | _is_signalling(b) | np.isnan(number)
    else:
        spoilt = np.isnan(number)
    return np.where(spoilt, a + b, number)


def _chain(first: Compute, second: Compute) -> Compute:
    return lambda a, b, c: second(first(a, b), c)


def _median(least: Compute, most: Compute, a: Array, b: Array, c: Array) -> Array:
    any_nan = np.isnan(a) | np.isnan(b) | np.isnan(c)
    ordered: Array = most(least(a, b), least(most(a, b), c))
    smallest: Array = least(least(a, b), c)
    return np.where(any_nan, smallest, ordered)


def multiply_then_add(a: Array, b: Array, c: Array) -> Array:
    """Rounds twice, and flushes denormals whatever the mode."""
    product = flush_denormals(flush_denormals(a) * flush_denormals(b))
    return flush_denormals(product + flush_denormals(c))


def _fraction(value: Array) -> Array:
    one = value.dtype.type(1)
    fraction: Array = np.minimum(value - np.floor(value), np.nextafter(one, 0 * one))
    return fraction


def _to_integer(kind: str, value: Array) -> Array:
    limits = np.iinfo(f"{kind[0]}{int(kind[1:]) // 8}")
    whole = np.where(np.isnan(value), 0, value.astype(np.float64))
    return np.clip(whole, limits.min, limits.max).astype(np.int64)


def _toward_zero_half(value: Array) -> Array:
    nearest = _quieted(value).astype(np.float16)
    return nearest.view(np.uint16) - (np.abs(nearest.astype(np.float32)) > np.abs(value))


def _in_classes(word: Array, classes: Array) -> Array:
    value = word.view(f"f{word.itemsize}")
    magnitude = np.abs(value)
    rank = (magnitude > 0).astype(np.uint32) + (magnitude >= np.finfo(value.dtype).smallest_normal)
    rank += np.isinf(value)
    place = np.where(np.isnan(value), ~_is_signalling(value), np.where(np.signbit(value), 5 - rank, 6 + rank))
    member: Array = classes >> place & 1 != 0
    return member


def _exponent(value: Array) -> Array:
    info = np.finfo(value.dtype)
    return (bits.unsigned(value) >> info.nmant & (1 << info.nexp) - 1).astype(np.int32)


def _is_quotient_tiny(dividend: Array, divisor: Array) -> Array:
    """Whether the exact quotient is below the smallest normal number."""
    info = np.finfo(dividend.dtype)
    (above, high), (below, low) = np.frexp(np.abs(dividend)), np.frexp(np.abs(divisor))
    rounded = np.abs(dividend / divisor)
    # Only a quotient that rounds to that number itself may have been on either side of it.
    rounded_up = (rounded == info.smallest_normal) & (high - low - (above < below) < info.minexp)
    tiny: Array = (rounded < info.smallest_normal) | rounded_up
    return tiny


def _reciprocal_root(value: Array) -> Array:
    """In doubles, which every host rounds alike. One Newton step makes up for rounding twice."""
    wide = value.astype(np.float64)
    guess: Array = 1 / np.sqrt(wide)
    if value.dtype != np.float64:
        return guess
    root = wide * guess
    residue = fma(-root, guess, np.ones_like(wide)) - fma(wide, guess, -root) * guess
    return np.where(np.isfinite(residue), guess + guess * residue / 2, guess)


def _division_scale(dtype: type) -> int:
    return 64 if dtype is np.float32 else 128


def _scale_for_division(value: Array, divisor: Array, dividend: Array) -> tuple[Array, Array]:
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


def _fma_and_unscale(a: Array, b: Array, c: Array, scaled: Array) -> Array:
    a, b, c, scaled = np.broadcast_arrays(a, b, c, scaled)
    result = fma(a, b, c)
    step = _division_scale(a.dtype.type)
    for lane in zip(*np.nonzero(scaled & np.isfinite(a) & np.isfinite(b) & np.isfinite(c)), strict=True):
        x, y, z = (Fraction(float(operand[lane])) for operand in (a, b, c))
        exact = (x * y + z) * Fraction(2) ** (step if abs(z) >= 1 else -step)
        result[lane] = math.copysign(_as_double(abs(exact), a.dtype.type), result[lane])
    return result


def _fix_quotient(quotient: Array, divisor: Array, dividend: Array) -> Array:
    info = np.finfo(quotient.dtype)
    plain = dividend / divisor
    special = ~np.isfinite(divisor) | ~np.isfinite(dividend) | (divisor == 0) | (dividend == 0)
    underflows = _exponent(dividend) - _exponent(divisor) < info.minexp - info.nmant - 1
    underflows &= quotient.itemsize > 2
    magnitude = np.where(underflows, 0, np.where(np.isnan(quotient), np.inf, quotient))
    return np.where(special, plain, np.copysign(magnitude, plain))


_RELATIONS: dict[str, Compute] = {
    "lt": operator.lt,
    "eq": operator.eq,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
    "lg": lambda a, b: (a < b) | (a > b),
    "o": lambda a, b: (a == a) & (b == b),
}
_RECIPROCALS_AND_ROOTS: dict[str, Compute] = {
    "rcp": np.reciprocal,
    "sqrt": np.sqrt,
    "rsq": _reciprocal_root,
}
_ROUNDINGS = {"floor": np.floor, "ceil": np.ceil, "trunc": np.trunc, "rndne": np.rint}

for n in (16, 32, 64):
    f, small = f"f{n}", "i16" if n == 16 else "i32"
    one, two, three = f"{f} <- {f}", f"{f} <- {f} {f}", f"{f} <- {f} {f} {f}"

    def both(name: str, f: str = f) -> str:
        """The vector opcode and, for all but doubles, gfx12's scalar one."""
        return f"v_{name}_{f}" if f == "f64" else f"v_{name}_{f} s_{name}_{f}"

    define(both("add"), two, operator.add)
    define(both("mul"), two, operator.mul)
    define(f"v_fma_{f}", three, fma, keeps_from=9)
    define(both("fmac"), f"{two} {f}@dst", fma)
    for name, rounding in _ROUNDINGS.items():
        define(both(name), one, rounding)
    define(f"v_fract_{f}", one, _fraction)
    for name, compute in _RECIPROCALS_AND_ROOTS.items():
        define(f"v_{name}_{f}" + f" v_s_{name}_{f}" * (n != 64), one, compute)
    define(f"v_ldexp_{f}", f"{one} {small}", np.ldexp)
    define(f"v_frexp_mant_{f}", one, lambda a: np.where(np.isnan(a), _quieted(a), np.frexp(a)[0]))
    define(f"v_frexp_exp_{small}_{f}", f"{small} <- {f}", lambda a: np.frexp(a)[1] * np.isfinite(a))
    define(f"v_div_fixup_{f}", three, _fix_quotient, keeps_from=9)
    define(f"v_cmp_class_{f}", f"mask <- b{n} u32", _in_classes)
    for name, holds in _RELATIONS.items():
        for spelling, test in (
            (name, holds),
            ("u" if name == "o" else f"n{name}", lambda a, b, r=holds: ~r(a, b)),
        ):
            define(f"v_cmp_{spelling}_{f}", f"mask <- {f} {f}", test)
            if n != 64:
                define(f"s_cmp_{spelling}_{f}", f"scc <- {f} {f}", test)

    for low, high, suffix, nans in (
        ("min", "max", "", "signalling"),
        ("min", "max", "_num", "none"),
        ("minimum", "maximum", "", "any"),
    ):
        least, most = partial(_extreme, False, nans), partial(_extreme, True, nans)
        for name, extreme in ((low + suffix, least), (high + suffix, most)):
            define(f"v_{name}_{f}" if nans == "signalling" else both(name), two, extreme)
        if n != 64:
            define(f"v_{low}3{suffix}_{f}", three, _chain(least, least), keeps_from=9)
            define(f"v_{high}3{suffix}_{f}", three, _chain(most, most), keeps_from=9)
            define(f"v_{low}{high}{suffix}_{f}", three, _chain(least, most))
            define(f"v_{high}{low}{suffix}_{f}", three, _chain(most, least))
            if nans != "any":
                define(f"v_med3{suffix}_{f}", three, partial(_median, least, most), keeps_from=9)

    if n != 64:
        define(both("sub"), two, operator.sub)
        define(f"v_subrev_{f}", two, lambda a, b: b - a)
        define(f"v_fmaak_{f} v_fmamk_{f}", three, fma)
        define(f"v_mad_{f}", three, multiply_then_add, keeps_from=9)
        # Unlike gfx9's other VOP2 opcodes these keep the high half, says LLVM's zeroesHigh16BitsOfDest.
        define(f"v_madak_{f} v_madmk_{f}", three, multiply_then_add, keeps_from=9)
        define(f"v_mac_{f}", f"{two} {f}@dst", multiply_then_add, keeps_from=9)
    if n != 16:
        define(f"v_div_scale_{f}", f"{f} mask <- {f} {f} {f}", _scale_for_division)
        define(f"v_div_fmas_{f}", f"{three} mask@vcc", _fma_and_unscale)
    for whole in (small, small.replace("i", "u")):
        to_float, to_whole = f"v_cvt_{f}_{whole}", f"v_cvt_{whole}_{f}"
        define(to_float + f" s{to_float[1:]}" * (n == 32), f"{f} <- {whole}", lambda a: a.astype(np.float64))
        define(to_whole + f" s{to_whole[1:]}" * (n == 32), f"{whole} <- {f}", partial(_to_integer, whole))

define("s_fmaak_f32 s_fmamk_f32", "f32 <- f32 f32 f32", fma)
define("v_fma_legacy_f16", "f16 <- f16 f16 f16", fma)
define("v_mad_legacy_f16", "f16 <- f16 f16 f16", multiply_then_add)
define("v_div_fixup_legacy_f16", "f16 <- f16 f16 f16", _fix_quotient)
define("v_rcp_iflag_f32", "f32 <- f32", np.reciprocal)
define("v_cvt_f32_f16 s_cvt_f32_f16", "f32 <- f16", _quieted)
define("v_cvt_f16_f32 s_cvt_f16_f32", "f16 <- f32", _quieted)
define("v_cvt_f32_f64", "f32 <- f64", bits.same)
define("v_cvt_f64_f32", "f64 <- f32", bits.same)
define("s_cvt_hi_f32_f16", "f32 <- u32", lambda a: _quieted((a >> 16).astype("u2").view("f2")))
define("v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", "i32 <- f32", lambda a: _to_integer("i32", np.floor(a)))
define(
    "v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32", "i32 <- f32", lambda a: _to_integer("i32", np.floor(a + 0.5))
)
define("v_pack_b32_f16", "u32 <- f16 f16", bits.join_halves)
define(
    "v_cvt_pk_f16_f32",
    "halves <- f32 f32",
    lambda *both: bits.join_halves(*(_quieted(value).astype("f2") for value in both)),
)
define(
    "v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32 s_cvt_pk_rtz_f16_f32",
    "halves <- f32 f32",
    lambda a, b: bits.join_halves(_toward_zero_half(a), _toward_zero_half(b)),
)
for whole in ("i16", "u16"):
    define(
        f"v_cvt_pk_{whole}_f32",
        "u32 <- f32 f32",
        lambda *both, to=whole: bits.join_halves(*(_to_integer(to, value) for value in both)),
    )
for byte in range(4):
    define(f"v_cvt_f32_ubyte{byte}", "f32 <- u32", lambda a, shift=8 * byte: a >> shift & 0xFF)
