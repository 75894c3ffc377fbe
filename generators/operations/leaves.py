"""Where expressions start and end: loaded values with known bits, and results on their way to the output."""

import math

from generators.builder.addressing import fitted, input_row, load_as, natural_alignment
from generators.builder.body import Body
from generators.builder.memory import SafePlace
from generators.builder.operands import operand
from generators.builder.places import pick_place
from generators.builder.results import deliver, has_room, store_result
from generators.builder.values import Value, integer
from generators.operations.constants import pick_width, sharp_constant
from generators.operations.roles import binary, with_defined_bits
from generators.operations.terms import Nan, Term, TermType

_USUAL_BITS = (8, 16, 32, 64)
_MOST_OFFERED_BYTES = 16
_MOST_PARAMETERS = 24
_ROOM_TO_SPARE = 64
"""What an exact term leaves of the output, for inexact ones that have been promised room."""


def cast(body: Body, opcode: str, term: Term, type: TermType) -> Term:
    return term if term.type == type else Term(body.emit(f"{opcode} {term} to {type}"), type)


def in_memory(type: TermType) -> TermType:
    """The narrowest type that holds this one, and whose elements fill their bytes."""
    if type.is_float or (type.lanes == 1 and type.bits % 8 == 0):
        return type
    return type.of(f"i{max(8, 1 << (type.bits - 1).bit_length())}")


def _place(body: Body, size: int, uniform: bool) -> SafePlace:
    if not uniform and body.phase.rules and body.maybe("leaf_from_anywhere"):
        place = pick_place(body, need=size)
        if place.room >= size:
            return place
    return body.input.whole if uniform else input_row(body)


def _takes_argument(body: Body, parameters: list[str]) -> bool:
    return len(parameters) < _MOST_PARAMETERS and body.maybe("argument_leaf")


def _loaded(body: Body, type: TermType, uniform: bool) -> Term:
    stored = in_memory(type)
    layout = stored.layout
    if uniform and body.parameters is not None and _takes_argument(body, body.parameters):
        name = body.fresh("argument")
        body.parameters.append(f"{stored} {name}")
    elif not uniform and not type.is_float and stored.bits in _USUAL_BITS and body.maybe("earlier_value"):
        name = operand(body, layout, consume=False).name
    else:
        place = _place(body, layout.size, uniform)
        offset = body.pick.below(128) * 16 + body.pick.one_of((0, 0, 0, layout.size))
        offset = fitted(place, offset, layout.size, natural_alignment(layout))
        # After a store that may alias, only this promise keeps a uniform load in scalar registers.
        name = load_as(body, place, offset, stored, is_invariant=uniform and body.maybe("invariant_load"))
    if type.is_float:
        return Term(name, type, nan=Nan.KEPT)
    return cast(body, "trunc", Term(name, stored), type)


def _with_known_bits(body: Body, term: Term) -> Term:
    type, pick = term.type, body.pick
    width = pick_width(pick, type.bits) or 1
    narrow = type.of(f"i{width}")
    match pick.below(7):
        case 0:
            return binary(body, "and", term, (1 << width) - 1)
        case 1 | 2 as form:
            return binary(body, ("lshr", "ashr")[form - 1], term, type.bits - width)
        case 3 | 4 as form:
            return cast(body, ("zext", "sext")[form - 3], cast(body, "trunc", term, narrow), type)
        case 5:
            return binary(body, "shl", term, width)
    return binary(body, pick.one_of(("or", "and")), term, sharp_constant(pick, type))


def modest_float(body: Body, type: TermType, uniform: bool) -> Term:
    """A float of either sign from 1/8 to 32. With few bits of fraction, sums and products meet ties."""
    format, bits = type.format, _loaded(body, type.of(f"i{type.bits}"), uniform)
    dropped = body.pick.one_of((0, 0, format.fraction_bits // 2, format.fraction_bits - 2))
    kept = (1 << type.bits - 1) + (8 << format.fraction_bits) - (1 << dropped)
    bits = binary(body, "add", binary(body, "and", bits, kept), format.bias - 3 << format.fraction_bits)
    return cast(body, "bitcast", bits, type)._replace(bound=32)


def fresh_leaf(body: Body, type: TermType, uniform: bool) -> Term:
    """A value that the compiler does not know, though it may know some of its bits."""
    if type.is_float:
        return (
            modest_float(body, type, uniform) if body.maybe("modest_float") else _loaded(body, type, uniform)
        )
    if type.lanes == 1 and not uniform and body.maybe("item_leaf"):
        item = Term(body.resize(body.item, type.layout).name, type)
        return binary(body, body.pick.one_of(("add", "sub", "mul")), item, sharp_constant(body.pick, type))
    term = _loaded(body, type, uniform)
    return _with_known_bits(body, term) if type.bits > 1 and body.maybe("known_bits") else term


def unknown(name: str, type: TermType) -> Term:
    """A value of which nothing is known but that its bits are defined."""
    return Term(name, type, math.inf, Nan.KEPT if type.is_float else Nan.NEVER)


def hand_over(body: Body, term: Term) -> None:
    """Sees to it that the term reaches the output. An inexact one needs room for bytes of its own."""
    term = with_defined_bits(body, term)
    type = term.type
    is_storable = in_memory(type) == type and not body.context.looping and has_room(body, _ROOM_TO_SPARE)
    if term.is_inexact or (is_storable and type.layout.size <= _MOST_OFFERED_BYTES and body.pick.below(2)):
        store_result(body, term, type.layout)
        return
    whole = type.of(f"i{max(8, 1 << (type.bits - 1).bit_length())}")
    term = cast(body, "bitcast" if type.is_float else body.pick.one_of(("zext", "sext")), term, whole)
    value = Value(term.name, whole.layout)
    if whole.bits not in _USUAL_BITS:
        value = body.cast("bitcast", value, integer(64, value.type.size // 8))
    if value.type.size <= _MOST_OFFERED_BYTES:
        body.owe(value)
    else:
        deliver(body, value)
