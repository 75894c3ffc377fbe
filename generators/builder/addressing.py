"""Pointer arithmetic that keeps a place's facts true, and plain loads and stores."""

from msgspec.structs import replace

from generators.builder.body import Body
from generators.builder.memory import Permutation, SafePlace, SharingRegion
from generators.builder.values import (
    FALSE,
    I32,
    I64,
    Operand,
    Type,
    Typed,
    Value,
    floor_power,
    lowest_bit,
    signed,
)
from generators.picks import Pick
from kernel.ir.types import CONSTANT

_STEP_TYPES = {1: "i8", 2: "i16", 4: "i32", 8: "i64", 16: "<4 x i32>"}


def gep(body: Body, place: SafePlace, scale: int, index: object, low: int, high: int) -> str:
    """Steps by `index * scale` bytes, which is known to lie between `low` and `high`."""
    flag = " inbounds" if not body.maybe("no_inbounds") and place.stays_inside(low, high) else ""
    element = _STEP_TYPES.get(scale) or (f"[{scale} x i8]" if scale % 4 else f"[{scale // 4} x i32]")
    return body.emit(f"getelementptr{flag} {element}, {place}, {index}")


def moved(body: Body, place: SafePlace, offset: int) -> SafePlace:
    """The same bytes, seen from a pointer `offset` bytes further."""
    if offset == 0:
        return place
    scale = lowest_bit(offset, place.element.size)
    bits = body.unit.pointer_bits(place.space)
    index = f"i{bits} {signed(offset // scale, bits)}"
    if body.maybe("constant_expression") and place.is_constant and place.stays_inside(offset, offset):
        pointer = f"getelementptr inbounds ({_STEP_TYPES[scale]}, {place}, {index})"
    else:
        pointer = gep(body, place, scale, index, offset, offset)
    return replace(
        place,
        pointer=pointer,
        start=place.start - offset,
        residue=place.residue + offset,
        below=place.below + offset,
        above=place.above - offset,
    )


def rebased(body: Body, place: SafePlace) -> SafePlace:
    """One plane of the place, with the pointer at its first byte and so inside its object."""
    plane = body.pick.one_of(place.planes)
    return moved(body, replace(place, start=place.start + plane, planes=(0,)), place.start + plane)


def strided(body: Body, place: SafePlace, index: Value, count: int, stride: int, room: int) -> SafePlace:
    """`room` bytes at `index * stride`, for an index below `count`."""
    reach = (count - 1) * stride
    scale = stride
    if body.maybe("scaled_index") and stride > 1:
        scale = lowest_bit(stride, min(place.element.size, floor_power(stride - 1)))
        index = body.binary(body.pick.one_of(("mul", "mul nuw nsw", "mul nsw")), index, stride // scale)
    if body.maybe("wide_index") and body.unit.pointer_bits(place.space) == 64:
        index = body.resize(index, I64)
    return replace(
        place,
        pointer=gep(body, place, scale, index, 0, reach),
        room=room,
        modulus=lowest_bit(stride, place.modulus),
        above=place.above - reach,
        uniform=place.uniform and index.uniform,
    )


def pick_permutation(body: Body, pick: Pick | None = None) -> Permutation:
    """A way to give each work-item another row. It is an operand, unless `pick` is given."""
    items, pick = body.unit.items, pick or body.pick
    kind = pick.one_of(("same", "xor", "reverse", "rotate"))
    amount = pick.one_of((1, items // 2, items - 1, 3, 17, 32, 64)) % items
    if kind == "xor":
        amount %= lowest_bit(items, 256)
    return Permutation(kind, amount) if amount and kind != "same" else Permutation()


def permuted(body: Body, rows: Permutation) -> Value:
    """The number of the work-item whose row this one gets."""
    items = body.unit.items
    match rows.kind:
        case "xor":
            return body.binary("xor", body.item, rows.amount)
        case "reverse":
            return body.binary("sub", Value(str(items - 1), I32), body.item)
        case "rotate":
            return body.binary("urem", body.binary("add", body.item, rows.amount), items)
    return body.item


def row_of(body: Body, region: SharingRegion, rows: Permutation) -> SafePlace:
    """This work-item's row. The pointer is reused, so that accesses far apart share a base."""
    if (region, rows) not in body.known:
        index = permuted(body, rows)
        body.known[region, rows] = strided(
            body, region.whole, index, body.unit.items, region.stride, region.stride
        )
    return body.known[region, rows]


def input_row(body: Body) -> SafePlace:
    """A window on the input that starts at this work-item's row and overlaps those of others."""
    row = row_of(body, body.input, Permutation())
    return replace(row, room=row.above)


def fitted(place: SafePlace, offset: int, size: int, align: int) -> int:
    """An offset from the pointer, near `start + offset`, with room for `size` and aligned if it can be."""
    last = place.room - size
    offset %= last + 1
    align = min(align, place.modulus)
    offset -= (place.residue + place.start + offset) % align
    if offset < 0:
        offset = offset + align if offset + align <= last else 0
    return place.start + offset


def natural_alignment(type: Type) -> int:
    """The largest power of two, up to 16, that divides the type's size."""
    return lowest_bit(type.size, 16)


def laundered(body: Body, place: SafePlace) -> SafePlace:
    """The same place, behind a launder or a strip of `invariant.group`."""
    name = body.pick.one_of(("launder", "strip")) + f".invariant.group.p{place.space}"
    return replace(place, pointer=body.intrinsic(place.type, name, place))


def _address(body: Body, place: SafePlace, offset: int) -> SafePlace:
    place = moved(body, place, offset)
    return laundered(body, place) if body.maybe("launder_access") else place


def _claims(body: Body, place: SafePlace, offset: int) -> tuple[str, str]:
    """What stands before an access's type, and what stands after its address."""
    align = min(place.alignment_at(offset), 16)
    if body.maybe("under_aligned"):
        align = max(1, align >> body.pick.between(1, 3))
    volatile = "volatile " if body.maybe("volatile") and place.space != CONSTANT else ""
    return volatile, f"align {align}" + ", !nontemporal !{i32 1}" * body.maybe("nontemporal")


def load_as(body: Body, place: SafePlace, offset: int, type: object, is_invariant: bool = False) -> str:
    """Emits a load of any IR type, and gives the name of its result."""
    volatile, ending = _claims(body, place, offset)
    promise = ", !invariant.load !{}" if is_invariant and not volatile else ""
    return body.emit(f"load {volatile}{type}, {_address(body, place, offset)}, {ending}{promise}")


def load(body: Body, place: SafePlace, offset: int, type: Type) -> Value:
    """Emits a load at `offset` bytes from the place's pointer."""
    return Value(load_as(body, place, offset, type.text), type, place.uniform)


def store(body: Body, place: SafePlace, offset: int, value: object) -> None:
    """Emits a store at `offset` bytes from the place's pointer."""
    volatile, ending = _claims(body, place, offset)
    body.do(f"store {volatile}{value}, {_address(body, place, offset)}, {ending}")


def transfer(body: Body, name: str, target: SafePlace, source: SafePlace | Value, length: Value) -> None:
    """llvm.memcpy, llvm.memmove or llvm.memset on places whose pointers are at the first byte."""
    arguments: list[Typed] = []
    for part in (target, source):
        if isinstance(part, SafePlace):
            name += f".p{part.space}"
            arguments.append(Operand(part.type, f"align {min(16, part.alignment_at(0))} {part.pointer}"))
        else:
            arguments.append(part)
    body.intrinsic("void", f"{name}.{length.type}", *arguments, length, FALSE)
