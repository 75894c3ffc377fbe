"""Statements that load and store: the raw material of vectorizers, mergers and schedulers."""

from dataclasses import dataclass

from msgspec.structs import replace

from generators.builder import indices
from generators.builder.addressing import fitted, load, load_as, moved, natural_alignment, store, transfer
from generators.builder.body import Body
from generators.builder.memory import SafePlace
from generators.builder.operands import operand, operand_or_constant, scalar
from generators.builder.places import enter, open_regions, pick_place, pick_region, plain_place
from generators.builder.values import (
    I8,
    I16,
    I32,
    I64,
    Type,
    Value,
    integer,
    pick_constant,
)

# The first offset that some instruction cannot encode: SMEM, DS pairs, FLAT, global, scratch, buffer.
_EDGES = (256, 1024, 2048, 4096, 8192, 16384, 32768, -2048, -4096)


@dataclass(slots=True)
class Stream:
    """A run of accesses from one pointer."""

    place: SafePlace
    type: Type
    pattern: str
    position: int
    step: int
    plane: int

    def advance(self, body: Body) -> tuple[int, Type]:
        """The next access, as an offset from the pointer and a type."""
        place, pick = self.place, body.pick
        type = body.unit.choose_type(place.room) if body.maybe("mixed_widths") else self.type
        align = min(natural_alignment(type), max(4, type.bits // 8))
        if body.maybe("misaligned"):
            align = pick.one_of((2, 1))
        position = self.position
        match self.pattern:
            case "adjacent":
                self.position += type.size
            case "descending":
                position = self.position = self.position - type.size
            case "strided":
                self.position += type.size * self.step
            case "overlapping":
                position += pick.below(type.size // align + 2) * align
            case "scattered":
                position += pick.below(16) * type.size
                self.plane = pick.below(len(place.planes))
            case "across_planes":
                self.plane += 1
                self.position += type.size * (self.plane % len(place.planes) == 0)
            case "edges":
                position = pick.one_of(_EDGES) + pick.between(-2, 1) * type.size - place.start
                self.plane += 1
        plane = place.planes[self.plane % len(place.planes)]
        return fitted(place, position, type.size, align) + plane, type


def open_stream(body: Body, place: SafePlace, type: Type | None = None) -> Stream:
    """Starts a run of accesses to the place, and picks its pattern."""
    if type is None or type.size > place.room:
        type = body.unit.choose_type(place.room)
        if body.maybe("element_type") and place.element.size <= place.room:
            type = place.element
    pick = body.pick
    pattern, step = body.pick.choose("offsets"), pick.one_of((2, 3, 5, 4, 16, 64, 128))
    if step * type.size >= place.room:
        step = 2
    return Stream(place, type, pattern, pick.below(8) * type.size, step, pick.below(len(place.planes)))


def read(body: Body, stream: Stream) -> Value:
    """Emits the stream's next access as a load."""
    return load(body, stream.place, *stream.advance(body))


def write(body: Body, stream: Stream) -> None:
    """Emits the stream's next access as a store."""
    offset, type = stream.advance(body)
    store(body, stream.place, offset, operand_or_constant(body, type, consume=False))


def _place_for_run(body: Body, write: bool) -> SafePlace:
    return pick_place(body, write, body.pick.one_of((16, 4, 8, 32)))


def loads(body: Body) -> None:
    """A short run of loads from one pointer."""
    stream = open_stream(body, _place_for_run(body, write=False))
    body.pick.repeat(1, 4, lambda: body.owe(read(body, stream)))


def stores(body: Body) -> None:
    """A short run of stores through one pointer, or a load if the place cannot be written."""
    stream = open_stream(body, _place_for_run(body, write=True))
    if stream.place.writable:
        body.pick.repeat(1, 3, lambda: write(body, stream))
    else:
        body.owe(read(body, stream))


def interleaved(body: Body) -> None:
    """Loads and stores from several pointers, which may well point at the same bytes."""
    streams = [open_stream(body, _place_for_run(body, write=True))]
    body.pick.repeat(
        0, 2, lambda: streams.append(open_stream(body, _place_for_run(body, body.maybe("store"))))
    )

    def access() -> None:
        stream = body.pick.one_of(streams)
        if body.maybe("store") and stream.place.writable:
            write(body, stream)
        else:
            body.owe(read(body, stream))

    body.pick.repeat(3, 7, access)


def overwrite(body: Body) -> None:
    """Loads, stores over the same bytes or their neighbours, and perhaps loads those from the same base."""
    regions = open_regions(body, write=True)
    if not regions:
        return loads(body)
    home = enter(body, pick_region(body, regions))
    type = body.unit.choose_type(home.room)
    source, target = (
        indices.indexed(body, home, 2 * type.size) if body.maybe("dynamic_index") else home for _ in range(2)
    )
    stream = open_stream(body, source, type)
    first = stream.advance(body)
    body.owe(load(body, source, *first))
    second = stream.advance(body)
    offset, type = body.pick.one_of((first, second))
    if body.maybe("mixed_widths") or target is not source:
        plane = body.pick.one_of(target.planes)
        type = body.unit.choose_type(target.room)
        offset = fitted(target, offset - source.start - plane, type.size, natural_alignment(type)) + plane
    store(body, target, offset, operand_or_constant(body, type, consume=False))
    if body.maybe("reload"):
        body.owe(load(body, source, *second))
    return None


def crowd(body: Body) -> None:
    """Scalars and vectors of one element width, packed into a window so small that they overlap."""
    place = pick_place(body, body.maybe("store"), need=32)
    bits, plane = body.pick.one_of((32, 16, 32, 8, 64)), body.pick.one_of(place.planes)
    origin, grain = 4 * body.pick.below(16), max(1, bits // body.pick.one_of((16, 8, 32)))
    storing = place.writable and body.maybe("store")

    def access() -> None:
        type = integer(bits, body.pick.one_of((1, 4, 2, 1, 3)))
        type = type if type.size <= place.room else I8
        offset = fitted(place, origin + grain * body.pick.below(8), type.size, grain) + plane
        if storing:
            store(body, place, offset, operand_or_constant(body, type, consume=False))
        else:
            body.owe(load(body, place, offset, type))

    body.pick.repeat(3, 6, access)


def relay(body: Body) -> None:
    """Between two reads from one base, passes the first value on through memory.

    Whoever merges the reads must take that store along, and with it the access that follows it.
    """
    source = open_stream(body, _place_for_run(body, write=False))
    first = body.owe(read(body, source))
    target = _place_for_run(body, write=True)
    if target.writable and target.room >= first.type.size:
        stream = open_stream(body, target, first.type)
        offset, type = stream.advance(body)
        passed = body.binary("add", first, 1) if body.pick.below(2) else first
        store(body, target, offset, passed if type is first.type else operand(body, type, consume=False))
        if body.maybe("store"):
            store(body, target, offset, pick_constant(body.pick, type))
        else:
            body.owe(load(body, target, offset, type))
    body.owe(read(body, source))


def sibling_indices(body: Body) -> None:
    """Accesses at `i`, `i + a`, `i + b`, summed in the index's own width, where they may wrap."""
    place = enter(body, pick_region(body, open_regions(body, write=False)))
    type = body.unit.choose_type(place.room)
    scale = natural_alignment(type)
    limit = (place.room - type.size) // scale
    if limit < 2:
        place = body.input.whole
        limit = (place.room - type.size) // scale
    extension = body.pick.one_of(("zext", "sext"))
    first = indices.pick_index(body, limit // 2, scale, extension, most_steps=1)
    bits = first.value.type.bits
    family, numbers = [first], indices.read_as(first.numbers, bits, extension)

    def add_sibling() -> None:
        operator = body.pick.one_of(("add", "add", "add", "sub", "or", "xor"))
        distance = body.pick.one_of((1, 1, -1, 2))
        if body.maybe("far_sibling"):
            # Far enough for the distance in bytes, or the sum itself, to overflow the index's width.
            distance += (1 << bits) // body.pick.one_of((max(2, scale), 2, max(2, scale), 8))
        distance %= 1 << bits
        parent = body.pick.one_of(family)
        more = indices.read_as(indices.outcomes(parent, operator, distance), bits, extension)
        if indices.fits(numbers + more, limit, scale):
            numbers.extend(more)
            family.append(indices.apply(body, parent, operator, distance))

    body.pick.repeat(1, 3, add_sibling)
    # With the base moved first, the index is the last step of every address.
    reach = replace(place, room=place.room - indices.spread(numbers) * scale)
    offset = fitted(reach, 0, type.size, scale) - min(numbers) * scale
    base, wide = moved(body, place, offset), indices.index_type(body, place)
    for index in family:
        at = indices.stepped(body, base, index, scale, extension, wide)
        if body.maybe("store") and place.writable:
            store(body, at, 0, operand_or_constant(body, type, consume=False))
        else:
            body.owe(load(body, at, 0, type))


def record(body: Body) -> None:
    """Loads or stores a whole struct."""
    record_at(body, _place_for_run(body, body.maybe("store")))


def record_at(body: Body, place: SafePlace) -> None:
    """As `record`, at the place. The struct has no padding, which a store would leave undefined."""
    fields: list[Type] = []
    for _ in range(body.pick.between(2, 4)):
        field = body.pick.one_of((I32, I16, I8, I64, integer(16, 2)))
        if sum(earlier.size for earlier in fields) + field.size <= place.room:
            fields.append(field)
    fields = fields or [I8]
    size, widest = sum(field.size for field in fields), max(field.size for field in fields)
    type = "{ " + ", ".join(map(str, fields)) + " }"
    if size % widest or fields != sorted(fields, key=lambda field: -field.size):
        type = f"<{type}>"
    offset = fitted(place, body.pick.below(8) * 4, size, widest)
    if place.writable and body.maybe("store"):
        whole = "zeroinitializer"
        for position, field in enumerate(fields):
            value = operand_or_constant(body, field, consume=False)
            whole = body.emit(f"insertvalue {type} {whole}, {value}, {position}")
        store(body, place, offset, f"{type} {whole}")
    else:
        whole = load_as(body, place, offset, type)
        for position, field in enumerate(fields):
            body.owe(Value(body.emit(f"extractvalue {type} {whole}, {position}"), field, place.uniform))


def block_copy(body: Body) -> None:
    """A memcpy, a memset or a memmove."""
    target = _place_for_run(body, write=True)
    if not target.writable:
        return loads(body)
    name = body.pick.one_of(("memcpy", "memset", "memmove"))
    source = target
    if name != "memset":
        # memcpy's two sides must not overlap, so it reads what nobody may write.
        regions = open_regions(body, write=False)
        written = open_regions(body, write=True) if name == "memcpy" else []
        source = plain_place(body, pick_region(body, [r for r in regions if r not in written]), 16)
    most = min(target.room, source.room, body.pick.one_of((8, 4, 16, 3, 7, 12, 24, 33)))
    length = Value(str(most), I32)
    if body.maybe("variable_length"):
        length = body.binary("urem", scalar(body), most + 1)

    def somewhere(place: SafePlace) -> SafePlace:
        align = 1 if body.maybe("misaligned") else 4
        return moved(body, place, fitted(place, body.pick.below(16), most, align))

    filler = scalar(body, I8) if name == "memset" else somewhere(source)
    return transfer(body, name, somewhere(target), filler, length)
