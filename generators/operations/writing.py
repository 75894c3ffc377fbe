"""Writing one operation, and working out what is known of its result."""

import math
from collections.abc import Iterable

from generators.builder.body import Body
from generators.operations.rows import Operation, Range
from generators.operations.terms import Nan, Term, TermType

_LOOSE_FLAGS = ("contract ", "nsz ", "afn ", "arcp ", "contract nsz ", "afn arcp contract nsz ")


def _facts(operation: Operation, type: TermType, operands: list[Term]) -> tuple[float, Nan]:
    """The bound of a float result, and whether it may be a NaN."""
    floats = [each for each in operands if each.type.is_float]
    if operation.name == "bitcast":
        return math.inf, Nan.KEPT
    bounds = [each.bound for each in floats] or [2.0 ** operands[0].type.bits]
    nan = max((each.nan for each in floats), default=Nan.NEVER)
    if operation.range is Range.MOVED:
        return max(bounds), nan
    if operation.range is Range.ROUNDED:
        bound = max(bounds) * 1.02 + 1
    elif (
        operation.range is Range.SUMMED and math.prod(bound + 1 for bound in bounds) < type.format.largest / 2
    ):
        bound = math.prod(bound + 1 for bound in bounds) * 1.02
    else:
        return math.inf, Nan.COMPUTED
    return bound if bound < type.format.largest else math.inf, Nan.COMPUTED if nan else Nan.NEVER


def _true_flags(terms: list[Term]) -> str:
    """The fast-math flags that hold for these operands and this result."""
    if any(term.nan for term in terms):
        return ""
    return "nnan ninf " if all(term.bound < math.inf for term in terms) else "nnan "


def is_inexact(body: Body, operation: Operation, types: Iterable[TermType]) -> bool:
    """Whether it may have no single answer, with operands and a result of these types."""
    may_flush = body.unit.flushes and operation.range is not Range.MOVED
    return operation.is_inexact or (may_flush and any(each.is_float for each in types))


def write(
    body: Body, operation: Operation, type: TermType, operands: list[Term], may_be_inexact: bool
) -> Term:
    """Emits the operation on operands that are fit for their roles."""
    is_open = is_inexact(body, operation, (type, *(each.type for each in operands)))
    result = Term("", type, is_inexact=is_open or any(each.is_inexact for each in operands))
    flags, is_call = "", operation.text.startswith("@")
    if type.is_float:
        bound, nan = _facts(operation, type, operands)
        result = result._replace(bound=bound, nan=nan)
    floats = [each for each in (result, *operands) if each.type.is_float]
    if floats and (type.is_float and not operation.pair if is_call else "{flags}" in operation.text):
        flags = _true_flags(floats) if body.maybe("true_float_flags") else ""
        if may_be_inexact and operation.range is not Range.MOVED and body.maybe("loose_float_flags"):
            flags += body.pick.one_of(_LOOSE_FLAGS)
            result = result._replace(is_inexact=True)
    names = {"T": type, "B": type.of("i1"), "K": type.of("i32"), "flags": flags}
    text = operation.text.format(*operands, **names)
    if not is_call:
        return result._replace(name=body.emit(text))
    if not operation.pair:
        name = body.intrinsic(type, text[1:], *operands, flags=flags, metadata=operation.metadata)
        return result._replace(name=name)
    pair = "{ " + operation.pair.format(*operands, **names) + " }"
    both = body.intrinsic(pair, text[1:], *operands)
    return result._replace(name=body.emit(f"extractvalue {pair} {both}, {operation.member}"))
