"""Moving elements into, out of and between vectors."""

from generators.builder.addressing import fitted, load, natural_alignment, store
from generators.builder.body import Body
from generators.builder.indices import seed_index
from generators.builder.operands import operand, operand_or_constant, scalar
from generators.builder.places import pick_place
from generators.builder.values import I8, I32, Type, Value, integer, pick_constant
from generators.shapes.accesses import open_stream
from generators.shapes.arithmetic import compute


def _vector_type(body: Body) -> Type:
    type = integer(16, 2) if body.maybe("pair_of_halves") else body.unit.choose_type()
    return type if type.lanes > 1 else integer(type.bits, 2)


def _in_registers(body: Body, type: Type) -> Value:
    """Mostly a computed vector, because the lanes of a loaded one are just loaded."""
    vector = operand(body, type)
    if body.pick.below(4):
        vector = body.binary(body.pick.one_of(("add", "xor", "mul")), vector, pick_constant(body.pick, type))
    return vector


def _insert(body: Body, vector: Value, element: Value, lane: object) -> Value:
    return Value(body.emit(f"insertelement {vector}, {element}, {lane}"), vector.type)


def gather(body: Body) -> None:
    """Loads single elements, perhaps overwrites them, and only then puts them into a vector."""
    type = _vector_type(body)
    overwrite = body.maybe("overwrite_source")
    place = pick_place(body, overwrite)
    if place.room < type.element.size:
        return compute(body)
    vector = pick_constant(body.pick, type) if body.maybe("constant_operand") else _in_registers(body, type)
    stream = open_stream(body, place, type.element)
    elements = []
    for _ in range(min(type.lanes, body.pick.one_of((1, 1, 1, 2, 3, 4)))):
        offset, loaded = stream.advance(body)
        element = load(body, place, offset, loaded if loaded.lanes == 1 else I8)
        elements.append(body.resize(element, type.element, body.pick.one_of(("zext", "sext"))))
        if overwrite and place.writable:
            store(body, place, offset, scalar(body, element.type))
    first = body.pick.below(type.lanes)
    for position, element in enumerate(elements):
        vector = _insert(body, vector, element, f"i32 {(first + position) % type.lanes}")
    body.owe(vector)
    return None


def scatter(body: Body) -> None:
    """Stores single elements of a vector, or the high part of a word."""
    type = _vector_type(body)
    place = pick_place(body, write=True)
    if not place.writable or place.room < type.element.size:
        return compute(body)
    vector, element = operand(body, type, consume=False), type.element
    position, step = body.pick.below(8), body.pick.one_of((1, 2, -1))
    for count in range(body.pick.between(1, min(type.lanes, 4))):
        offset = fitted(
            place, (position + count * step) * element.size, element.size, natural_alignment(element)
        )
        store(body, place, offset, body.extract(vector, (position + count) % type.lanes))
    return None


def shuffle(body: Body) -> None:
    """A shufflevector of two vectors under a picked mask."""
    type = _vector_type(body)
    first, second = operand(body, type), operand_or_constant(body, type)
    result = integer(type.bits, body.pick.one_of((type.lanes, 2, 4, 3)))
    mask = integer(32, result.lanes)
    lanes = mask.literal([body.pick.below(2 * type.lanes) for _ in range(result.lanes)])
    name = body.emit(f"shufflevector {first}, {second}, {mask} {lanes}")
    body.owe(Value(name, result, first.uniform and second.uniform))


def dynamic_lane(body: Body) -> None:
    """Extracts or inserts at an index known only at run time."""
    if body.maybe("long_vector"):
        look_up(body)
    else:
        _index_into(body, _vector_type(body))


def look_up(body: Body) -> None:
    """As `dynamic_lane`, in a vector so long that it takes indexed registers."""
    _index_into(body, integer(*body.pick.one_of(((32, 16), (32, 12), (64, 8), (32, 9), (16, 16)))))


def _index_into(body: Body, type: Type) -> None:
    vector = _in_registers(body, type)
    lane = seed_index(body, I32, type.lanes - 1).value
    if body.pick.below(3) == 2:
        vector = _insert(body, vector, scalar(body, type.element), lane)
        if type.size <= 16:
            body.owe(vector)
            return
        lane = seed_index(body, I32, type.lanes - 1).value
    body.owe(
        Value(body.emit(f"extractelement {vector}, {lane}"), type.element, vector.uniform and lane.uniform)
    )
