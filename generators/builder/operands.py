"""Finding a value of a wanted type among those in scope. Values are counted from the newest."""

from generators.builder.addressing import fitted, input_row, load, natural_alignment
from generators.builder.body import Body
from generators.builder.values import I32, Type, Value, pick_constant

_REACH = 8
_SEARCH = 32


def recent(body: Body, uniform: bool = False) -> Value:
    """Picks one of the newest values. A function's first value is always a uniform one."""
    back = body.pick.below(_REACH)
    values = body.values[-_REACH:]
    if uniform:
        values = [body.values[0], *(value for value in body.values[-_SEARCH:] if value.uniform)]
    return values[-1 - back % len(values)]


def from_input(body: Body, type: Type) -> Value:
    """A value that is freshly loaded from this work-item's window on the input."""
    place = input_row(body)
    offset = fitted(place, body.pick.below(64) * 16, type.size, natural_alignment(type))
    return load(body, place, offset, type)


def convert(body: Body, value: Value, type: Type) -> Value:
    """Makes a value of the type from another.

    `type` is a scalar, or has the value's size or number of lanes.
    """
    if value.type.size == type.size:
        return body.cast("bitcast", value, type)
    if type.lanes == 1:
        value = body.extract(value, body.pick.below(value.type.lanes))
    return body.resize(value, type, body.pick.one_of(("zext", "sext")))


def scalar(body: Body, type: Type = I32, uniform: bool = False) -> Value:
    """A recent value, converted to the type."""
    return convert(body, recent(body, uniform), type)


def operand(body: Body, type: Type, consume: bool = True) -> Value:
    """Picks or makes a value of the type.

    With `consume`, the caller's result stands in for the value, which may then have no other use.
    """
    value = recent(body)
    convertible = value.type.size == type.size or type.lanes in (1, value.type.lanes)
    if type.lanes > 1 and (body.maybe("fresh_vector") or not convertible):
        return from_input(body, type)
    if consume and type.size >= value.type.size:
        body.take_over(value)
    return convert(body, value, type)


def operand_or_constant(body: Body, type: Type, consume: bool = True) -> Value:
    return pick_constant(body.pick, type) if body.maybe("constant_operand") else operand(body, type, consume)


def condition(body: Body, uniform: bool) -> str:
    """An i1 that goes both ways on random inputs."""
    form = body.pick.below(4)
    if form == 3 and not uniform:
        predicate = body.pick.one_of(("ult", "uge", "ne"))
        return body.emit(f"icmp {predicate} {body.item}, {body.pick.between(1, body.unit.items - 1)}")
    value = scalar(body, I32, uniform)
    if form == 1:
        return body.emit(f"icmp slt {value}, 0")
    if form == 2:
        predicate = body.pick.one_of(("ult", "sgt", "ne", "ule"))
        return body.emit(f"icmp {predicate} {value}, {scalar(body, I32, uniform).name}")
    return body.emit(f"icmp ne {body.binary('and', value, body.pick.one_of((3, 1, 7, 0x30)))}, 0")
