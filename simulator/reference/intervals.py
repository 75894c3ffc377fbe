"""Arithmetic on intervals of real numbers, held as doubles and rounded outwards.

An interval from -0 to +0 is a zero of either sign. One with a NaN at both ends is a NaN.
One with a NaN at a single end, or that reaches from an infinity to anything else, says nothing.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from simulator.float_formats import FloatFormat, as_doubles
from simulator.reference.lanes import Array


class Interval(NamedTuple):
    """The least and the greatest value that each element may have."""

    low: Array
    high: Array

    @property
    def magnitude(self) -> Array:
        largest: Array = np.maximum(np.abs(self.low), np.abs(self.high))
        return largest

    @property
    def least_magnitude(self) -> Array:
        return np.where(self.has_zero, 0, np.minimum(np.abs(self.low), np.abs(self.high)))

    @property
    def has_zero(self) -> Array:
        return (self.low <= 0) & (self.high >= 0)

    @property
    def is_point(self) -> Array:
        same: Array = self.low.view(np.uint64) == self.high.view(np.uint64)
        return same | (np.isnan(self.low) & np.isnan(self.high))

    @property
    def says_nothing(self) -> Array:
        return ~(np.isfinite(self.low) & np.isfinite(self.high)) & ~self.is_point

    def negated(self) -> "Interval":
        return Interval(-self.high, -self.low)

    def absolute(self) -> "Interval":
        return Interval(self.least_magnitude, self.magnitude)

    def where(self, condition: Array, other: "Interval") -> "Interval":
        """This interval where the condition holds, and the other one elsewhere."""
        return Interval(np.where(condition, self.low, other.low), np.where(condition, self.high, other.high))

    def unless(self, lost: Array) -> "Interval":
        """Says nothing of the elements that are `lost`."""
        return Interval(np.where(lost, -np.inf, self.low), np.where(lost, np.inf, self.high))

    def widened(self, error: Array | float) -> "Interval":
        """With this much more on both sides. An infinity stays what it is."""
        wider = _outwards(self.low - error, self.high + error)
        return wider.where((error != 0) & np.isfinite(self.low) & np.isfinite(self.high), self)

    def with_ulps(self, format_: FloatFormat, ulps: float) -> "Interval":
        """Widened by so many units in the last place, each taken as large as it is at a power of two."""
        share = ulps * (2.0**-format_.mantissa_bits + 2.0**-52)
        low, high = (share * np.maximum(np.abs(end), format_.smallest_normal) for end in self)
        return Interval(self.widened(low).low, self.widened(high).high)

    def rounded(self, format_: FloatFormat) -> "Interval":
        """What rounding to nearest makes of it. Rounding keeps order, so the ends suffice."""
        return Interval(*(as_doubles(format_, format_.encode(end)) for end in self))

    def or_flushed(self, format_: FloatFormat) -> "Interval":
        """With the zeros that its denormals may become."""
        tiny = (self.least_magnitude <= format_.smallest_normal) & (self.magnitude != 0)
        either = self.or_zero(tiny)
        # A negative one becomes +0 in one of the modes, but a positive one never becomes -0.
        return Interval(np.where(np.signbit(self.low), either.low, np.abs(either.low)), either.high)

    def or_either_zero(self) -> "Interval":
        """With both zeros wherever it has one."""
        return self.or_zero(self.has_zero)

    def or_zero(self, where: Array) -> "Interval":
        """With both zeros in the marked elements."""
        return Interval(
            np.where(where & (self.low >= 0), -0.0, self.low),
            np.where(where & (self.high <= 0), 0.0, self.high),
        )


def point(numbers: Array) -> Interval:
    return Interval(numbers, numbers)


def least(a: Array, b: Array) -> Array:
    """The minimum, with -0 below +0. It ignores a NaN."""
    return np.where(a == b, np.where(np.signbit(a), a, b), np.fmin(a, b))


def greatest(a: Array, b: Array) -> Array:
    """The maximum, with +0 above -0. It ignores a NaN."""
    return -least(-a, -b)


def hull(a: Interval, b: Interval) -> Interval:
    """The least interval that holds both."""
    mixed = (np.isnan(a.low) | np.isnan(a.high) | np.isnan(b.low) | np.isnan(b.high)) & ~(
        np.isnan(a.low) & np.isnan(a.high) & np.isnan(b.low) & np.isnan(b.high)
    )
    return Interval(least(a.low, b.low), greatest(a.high, b.high)).unless(mixed)


def _outwards(low: Array, high: Array) -> Interval:
    """Allows for the rounding of the doubles themselves. A zero or an infinity keeps its place and sign."""
    return Interval(
        np.where(np.isinf(low) | (low == 0), low, np.nextafter(low, -np.inf)),
        np.where(np.isinf(high) | (high == 0), high, np.nextafter(high, np.inf)),
    )


def _over_corners(combine: Callable[[Array, Array], Array], a: Interval, b: Interval) -> Interval:
    def corner(x: Array, y: Array) -> Array:
        result = combine(x, y)
        underflows = (result == 0) & (x != 0) & (y != 0) & np.isfinite(y)
        return np.where(underflows, np.copysign(np.finfo(np.float64).smallest_subnormal, result), result)

    corners = [corner(x, y) for x in a for y in b]
    # A NaN at some corners reaches one end only, and so the interval says nothing.
    high = np.where(np.isnan(reduce(np.maximum, corners)), np.nan, reduce(greatest, corners))
    spanned = _outwards(reduce(least, corners), high)
    # Past the largest double, the real result is still finite, and a fused operation may go on with it.
    overflows = (
        np.isinf(spanned.magnitude) & np.isfinite(a.magnitude) & np.isfinite(b.magnitude) & ~b.has_zero
    )
    return spanned.unless(a.says_nothing | b.says_nothing | overflows)


def add(a: Interval, b: Interval) -> Interval:
    return _outwards(a.low + b.low, a.high + b.high).unless(a.says_nothing | b.says_nothing)


def subtract(a: Interval, b: Interval) -> Interval:
    return add(a, b.negated())


def multiply(a: Interval, b: Interval) -> Interval:
    return _over_corners(np.multiply, a, b)


def divide(a: Interval, b: Interval) -> Interval:
    return _over_corners(np.divide, a, b).unless(b.has_zero & ~b.is_point)
