"""Float arithmetic: exact where the operands are and the compiler has no choice, and else within a bound."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from kernel.errors import Unsupported
from kernel.ir.model import Instruction
from simulator.float_formats import F16, F32, FloatFormat, as_doubles, format_of
from simulator.floats import fma_to_odd
from simulator.narrow_floats import BF16
from simulator.reference import intervals
from simulator.reference.bounds import interval_of, unbounded, within
from simulator.reference.causes import NAN
from simulator.reference.float_formulas import FORMULAS, product_rounds
from simulator.reference.freedom import (
    allowed_ulps,
    check_finite_math,
    flags_of,
    flushes,
    is_inexact,
    may_regroup,
    may_skip_rounding,
)
from simulator.reference.intervals import Interval, hull, point
from simulator.reference.lanes import Array, LaneValues, any_set, if_any, rearrange, worst
from simulator.reference.regrouping import Regrouping
from simulator.reference.state import State, name_of, operation

APPROXIMATE_DIVISION_ULPS = 2.5
"""What LLVM promises of `llvm.amdgcn.fdiv.fast`. A product with the chip's reciprocal is no worse."""

_EITHER_ZERO = ("llvm.minnum", "llvm.maxnum", "llvm.amdgcn.fmed3")


def numbers_of(state: State, value: LaneValues, format_: FloatFormat) -> Array:
    """The elements, in a type of NumPy that holds them."""
    if state.target.is_r600 and format_ is not F32:
        raise Unsupported(f"arithmetic on floats of {format_.bits} bits on R600")
    return format_.decode(value.data)


def has_denormals(format_: FloatFormat, *numbers: Array) -> bool:
    # The smallest normal number may be a denormal that was rounded up.
    return any(any_set((np.abs(each) <= format_.smallest_normal) & (each != 0)) for each in numbers)


def exact_value(format_: FloatFormat, answer: Array, *operands: LaneValues) -> LaneValues:
    """The answer as a value. A computed NaN is an operand like any other NaN."""
    nans = if_any(np.isnan(answer) * np.uint16(NAN))
    return LaneValues(format_.encode(answer), worst(unbounded(*operands), nans))


class _Step:
    """One operation on all lanes. A reduction takes several for its instruction."""

    def __init__(
        self, state: State, instruction: Instruction, name: str, values: Sequence[LaneValues]
    ) -> None:
        self.state, self.instruction, self.name, self.values = state, instruction, name, values
        self.formula = FORMULAS[name]
        self.format = format_of(instruction.type)
        self.flags = flags_of(state, instruction)
        self.ulps = self._division_ulps() if "fdiv" in name else 0
        self.flush = flushes(state, self.format) or (self.ulps > 0 and self._is_raw_division())
        self.numbers = [numbers_of(state, value, self.format) for value in values]
        self.answer = self._answer()
        self.unrounded = self._unrounded()

    def result(self) -> LaneValues:
        state, instruction = self.state, self.instruction
        if self.formula.regrouped and may_regroup(state, instruction, self.flags):
            result = self._regrouped()
        elif self._has_one_answer():
            result = exact_value(self.format, self.answer, *self.values)
        else:
            result = within(self.format, self._allowed(), unbounded(*self.values))
        if self.flags:
            check_finite_math(
                state, instruction, self.flags, result, *self.numbers, self.format.decode(result.data)
            )
        if self.name in _EITHER_ZERO:
            self._spoil_open_nans(result)
        return result

    def _answer(self) -> Array:
        if self.format is not BF16:
            return self.formula.exact(*self.numbers)
        # A double has enough bits that the second rounding does no harm, but for a multiply-add.
        exact = fma_to_odd if self.name in ("llvm.fma", "llvm.fmuladd") else self.formula.exact
        return BF16.decode(BF16.encode(exact(*(each.astype(np.float64) for each in self.numbers))))

    def _is_raw_division(self) -> bool:
        return self.format is not F16 and ("afn" in self.flags or self.name != "fdiv")

    def _division_ulps(self) -> float:
        approximate = self.name != "fdiv" or self.state.target.is_r600 or self.flags & {"arcp", "afn"}
        # LLVM divides halves by way of a reciprocal, whatever the flags.
        ulps = APPROXIMATE_DIVISION_ULPS if approximate else float(self.format is F16)
        return max(ulps, allowed_ulps(self.state, self.instruction))

    def _unrounded(self) -> Array | None:
        """Where exact operands give a result that a user may see before it is rounded."""
        if not (self.formula.rounds and may_skip_rounding(self.state, self.instruction, self.flags)):
            return None
        rounded = self.formula.rounds(*self.numbers, self.answer)
        if self.format is BF16:
            rounded = rounded | (
                np.isfinite(self.answer) & (self.formula.exact(*self.numbers) != self.answer)
            )
        return if_any(rounded)

    def _has_one_answer(self) -> bool:
        if self.ulps or self.unrounded is not None or is_inexact(*self.values):
            return False
        if self.flush and has_denormals(self.format, *self.numbers, self.answer):
            return False
        if "nsz" in self.flags and any(any_set(each == 0) for each in (*self.numbers, self.answer)):
            return False
        if self.name in _EITHER_ZERO:
            return not any_set(self.answer == 0)
        return self.name != "llvm.fmuladd" or not self._product_matters()

    def _product_matters(self) -> bool:
        a, b, _ = self.numbers
        product = self.format.decode(self.format.encode(a * b))
        return any_set(product_rounds(a, b, product)) or (self.flush and has_denormals(self.format, product))

    def _loosened(self, interval: Interval) -> Interval:
        interval = interval.or_flushed(self.format) if self.flush else interval
        return interval.or_either_zero() if "nsz" in self.flags else interval

    def _allowed(self) -> Interval:
        format_ = self.format
        operands = [self._loosened(interval_of(value, format_)) for value in self.values]
        exact = reduce(np.logical_and, (operand.is_point for operand in operands))
        real = self.formula.enclosing(*operands)
        if self.ulps:
            return self._loosened(self._approximate_quotient(real, *operands).rounded(format_))
        allowed = point(self.answer.astype(np.float64)).where(exact, real.rounded(format_))
        if self.formula.rounds and may_skip_rounding(self.state, self.instruction, self.flags):
            fused = ~exact if self.unrounded is None else ~exact | self.unrounded
            allowed = hull(allowed, real).where(fused, allowed)
        if self.formula.neutral is not None:
            # The other operand may then be fused into this one's user.
            left, right = (each.is_point & (np.abs(each.low) == self.formula.neutral) for each in operands)
            allowed = hull(allowed, real).where(~exact & (left | right), allowed)
        if self.flush and self.name.startswith(("llvm.min", "llvm.max")):
            # A compare and a select take denormals for equal zeros, and may pass either on as it is.
            a, b = operands
            tied = (a.least_magnitude < format_.smallest_normal) & (
                b.least_magnitude < format_.smallest_normal
            )
            allowed = hull(allowed, hull(a, b)).where(tied & ~np.isnan(a.low) & ~np.isnan(b.low), allowed)
        if self.name == "llvm.fmuladd":
            allowed = hull(allowed, self._split(operands, exact))
        if self.name in _EITHER_ZERO:
            zeros = sum(operand.has_zero.astype(np.int8) for operand in operands)
            signs = reduce(np.logical_and, (np.signbit(each.low) for each in operands))
            signs = signs | ~reduce(np.logical_or, (np.signbit(each.low) for each in operands))
            allowed = allowed.or_zero(allowed.has_zero & (zeros > 1) & ~(exact & signs))
        return self._loosened(allowed)

    def _split(self, operands: list[Interval], exact: Array) -> Interval:
        """The result of a multiply-add that rounds twice."""
        format_, (a, b, c) = self.format, operands
        product = point(a.low * b.low).where(exact, intervals.multiply(a, b)).rounded(format_)
        product = self._loosened(product)
        total = intervals.add(product, c)
        fused_on = may_skip_rounding(self.state, self.instruction, self.flags)
        rounded = point(product.low + c.low).where(exact & product.is_point, total).rounded(format_)
        return hull(rounded, total) if fused_on else rounded

    def _approximate_quotient(self, real: Interval, dividend: Interval, divisor: Interval) -> Interval:
        normal = self.format.smallest_normal
        allowed = real.with_ulps(self.format, self.ulps)
        if self.ulps < APPROXIMATE_DIVISION_ULPS and "arcp" not in self.flags:
            return allowed
        # The reciprocal of a large divisor is a denormal, and may be flushed.
        allowed = allowed.widened(np.where(divisor.magnitude * normal > 1, dividend.magnitude * normal, 0))
        # That of a small one overflows, and refining a quotient that has overflowed makes a NaN of it.
        overflows = (real.magnitude > self.format.largest) | np.isinf(dividend.magnitude)
        return allowed.unless((divisor.least_magnitude < normal) | overflows)

    def _regrouped(self) -> LaneValues:
        assert self.formula.regrouped
        regrouping = Regrouping(self.format, self.flush)
        operands = [regrouping.read(value) for value in self.values]
        operands = [each._replace(interval=self._loosened(each.interval)) for each in operands]
        result = self.formula.regrouped(regrouping, *operands)
        if self.ulps:
            result = result._replace(
                interval=self._approximate_quotient(result.interval, *(each.interval for each in operands))
            )
        return regrouping.value(result, unbounded(*self.values))

    def _spoil_open_nans(self, result: LaneValues) -> None:
        quiet = 1 << (self.format.mantissa_bits - 1)
        for value, number in zip(self.values, self.numbers, strict=True):
            if any_set(nans := np.isnan(number)):
                if self.name != "llvm.amdgcn.fmed3":
                    nans = nans & (((value.data & quiet) == 0) | (value.poison_plane() != 0))
                why = "the minimum or maximum of a NaN that may signal"
                self.state.spoil(self.instruction, result, nans, why)


@operation(*FORMULAS)
def _arithmetic(state: State, instruction: Instruction, *values: LaneValues) -> LaneValues:
    return _Step(state, instruction, name_of(instruction), values).result()


_REDUCTIONS = {"fadd": "fadd", "fmul": "fmul", "fmin": "llvm.minnum", "fmax": "llvm.maxnum"} | {
    "fminimum": "llvm.minimum",
    "fmaximum": "llvm.maximum",
}


@operation(*(f"llvm.vector.reduce.{name}" for name in _REDUCTIONS))
def _reduce(state: State, instruction: Instruction, *values: LaneValues) -> LaneValues:
    """From left to right, which under `reassoc` stands for every order."""
    name, (*start, vector) = _REDUCTIONS[name_of(instruction).rpartition(".")[2]], values

    def element(index: int) -> LaneValues:
        return rearrange(lambda plane: np.ascontiguousarray(plane[:, index]), vector)

    total, *rest = [*start, *map(element, range(vector.data.shape[1]))]
    for each in rest:
        total = _Step(state, instruction, name, (total, each)).result()
    return total


@operation("llvm.ldexp", "llvm.amdgcn.ldexp")
def _ldexp(state: State, instruction: Instruction, value: LaneValues, exponent: LaneValues) -> LaneValues:
    format_, size = format_of(instruction.type), state.width(instruction.operands[1].type)
    powers = np.clip(size.exact(exponent.data, True), -5000, 5000).astype(np.int32)
    operand = operand_interval(state, instruction, value, format_)
    scaled = Interval(np.ldexp(operand.low, powers), np.ldexp(operand.high, powers))
    return finished(
        state, instruction, scaled.rounded(format_), [value], worst(unbounded(value), exponent.poison)
    )


def operand_interval(
    state: State, instruction: Instruction, value: LaneValues, format_: FloatFormat
) -> Interval:
    """What the instruction may take its operand for."""
    numbers_of(state, value, format_)
    return _loosened(state, instruction, interval_of(value, format_), format_)


def _loosened(state: State, instruction: Instruction, interval: Interval, format_: FloatFormat) -> Interval:
    interval = interval.or_flushed(format_) if flushes(state, format_) else interval
    return interval.or_either_zero() if "nsz" in flags_of(state, instruction) else interval


def finished(
    state: State,
    instruction: Instruction,
    allowed: Interval,
    operands: Sequence[LaneValues],
    poison: Array | None,
) -> LaneValues:
    """The instruction's result, with what the denormal mode and the flags add to the interval.

    The operands are its first ones, and are floats.
    """
    format_ = format_of(instruction.type)
    result = within(format_, _loosened(state, instruction, allowed, format_), poison)
    numbers = [
        as_doubles(format_of(operand.type), value.data)
        for operand, value in zip(instruction.operands, operands, strict=False)
    ]
    flags = flags_of(state, instruction)
    check_finite_math(state, instruction, flags, result, *numbers, format_.decode(result.data))
    return result
