"""Loads that widen and stores that narrow, for which every address space has instructions of its own."""

from generators.builder.addressing import fitted, load, natural_alignment, store
from generators.builder.body import Body
from generators.builder.memory import SafePlace
from generators.builder.operands import operand, operand_or_constant
from generators.builder.places import pick_place
from generators.builder.values import I8, I16, I32, Type, integer
from generators.shapes.buffers import behind_fat_pointer

_PAIR = integer(16, 2)


def _offset(body: Body, place: SafePlace, type: Type) -> int:
    return fitted(place, body.pick.below(32) * type.size, type.size, natural_alignment(type))


def _narrow_and_wide(body: Body, place: SafePlace) -> tuple[Type, Type]:
    narrow, wide = body.pick.one_of(((8, 32), (16, 32), (8, 16), (8, 64), (16, 64), (32, 64)))
    lanes = body.pick.one_of((1, 1, 1, 2, 3, 4))
    while lanes * wide > 128:
        lanes -= 1
    fits = narrow * lanes <= 8 * place.room
    return (integer(narrow, lanes), integer(wide, lanes)) if fits else (I8, I32)


def _extending_load(body: Body, place: SafePlace) -> None:
    narrow, wide = _narrow_and_wide(body, place)
    value = load(body, place, _offset(body, place, narrow), narrow)
    body.owe(body.resize(value, wide, body.pick.one_of(("zext", "sext"))))


def _load_into_half(body: Body, place: SafePlace) -> None:
    narrow = I16 if place.room >= I16.size and not body.pick.below(3) else I8
    pair = operand_or_constant(body, I32, consume=False)
    value = load(body, place, _offset(body, place, narrow), narrow)
    half = body.resize(value, I16, body.pick.one_of(("zext", "sext")))
    pair = body.cast("bitcast", pair, _PAIR)
    pair.name = body.emit(f"insertelement {pair}, {half}, i32 {body.pick.below(2)}")
    pair.uniform &= half.uniform
    body.owe(pair)


def _truncating_store(body: Body, place: SafePlace) -> None:
    narrow, wide = _narrow_and_wide(body, place)
    value = operand(body, wide, consume=False)
    if body.pick.below(2):
        value = body.binary("lshr", value, wide.bits // 2)
    store(body, place, _offset(body, place, narrow), body.resize(value, narrow))


def extending(body: Body) -> None:
    """A few accesses through one pointer, whose values are wider in registers than in memory."""
    is_fat = body.pick.has("fat_pointer") and not body.pick.below(6)
    place = behind_fat_pointer(body) if is_fat else pick_place(body, body.maybe("store"))
    forms = [_extending_load, _load_into_half, _load_into_half, *[_truncating_store] * 2 * place.writable]
    body.pick.repeat(2, 4, lambda: body.pick.one_of(forms)(body, place))
