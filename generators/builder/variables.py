"""Declaring regions, filling them at the start, and reading them out at the end."""

from collections.abc import Iterator

from msgspec.structs import replace

from generators.builder.addressing import input_row, load, moved, store, transfer
from generators.builder.body import Body
from generators.builder.memory import SafePlace, SharingRegion
from generators.builder.operands import from_input, scalar
from generators.builder.results import deliver
from generators.builder.unit import TranslationUnit
from generators.builder.values import (
    I8,
    I16,
    I32,
    I64,
    Type,
    Value,
    floor_power,
    integer,
    pick_number,
    signed,
)
from kernel.ir.types import CONSTANT, LDS, PRIVATE

# Distances at which a pair of DS accesses just fits, or just fails to fit, one of its encodings.
_PLANE_GAPS = (1020, 1024, 2040, 2048, 4096, 4092, 8192, 16128, 16384, 32768, 64512)
_MOST_ROW_BYTES = 48


def _element(unit: TranslationUnit) -> Type:
    return integer(int(unit.draw.choose("elements").removeprefix("element")))


def pick_rows(unit: TranslationUnit, space: int, pointer: str, budget: int) -> SharingRegion:
    """A region of rows whose object starts at `pointer` and takes at most `budget` bytes."""
    draw, element = unit.draw, _element(unit)
    stride = element.size * draw.one_of((4, 1, 2, 8, 3, 6, 5))
    count = draw.one_of((2, 3, 4)) if unit.draw.maybe("planes") else 1
    while stride * count > _MOST_ROW_BYTES and stride > element.size:
        stride -= element.size
    room = gap = stride * unit.items
    if unit.draw.maybe("distant_planes"):
        gaps = [g for g in _PLANE_GAPS if g >= room and g % element.size == 0 and g + room <= budget]
        gap = draw.one_of(gaps or [room])
    planes = tuple(gap * plane for plane in range(count) if plane == 0 or gap * plane + room <= budget)
    align = max(element.size, draw.one_of((4, 16, 1, 8, 64)))
    whole = SafePlace(pointer, space, room, align, planes[-1] + room, planes=planes, element=element)
    return SharingRegion(whole, stride, changes_hands=True)


def _define_lds(unit: TranslationUnit, region: SharingRegion, type: str) -> SharingRegion | None:
    whole, name = region.whole, region.whole.pointer
    # As a field behind a header that nobody uses, the variable is named only inside constant expressions.
    header = whole.modulus * unit.draw.maybe("inner_field")
    if not unit.claim_lds(header + whole.above, whole.modulus):
        return None
    if header:
        type = f"<{{ [{header} x i8], {type} }}>"
        field = f"getelementptr inbounds ({type}, {whole}, i32 0, i32 1)"
        region = SharingRegion(replace(whole, pointer=field, below=header), region.stride, changes_hands=True)
    linkage = unit.draw.one_of(("internal ", "internal unnamed_addr ", ""))
    unit.globals.append(f"{name} = {linkage}addrspace(3) global {type} undef, align {whole.modulus}")
    unit.lds_symbols.append(name)
    return region


def lds_rows(unit: TranslationUnit) -> SharingRegion | None:
    """Defines an LDS variable of rows, if there is room for it."""
    region = pick_rows(unit, LDS, unit.symbol("lds"), unit.lds_free - 128)
    whole = region.whole
    return _define_lds(unit, region, f"[{whole.above // whole.element.size} x {whole.element}]")


def lds_small(unit: TranslationUnit) -> SharingRegion | None:
    """A variable of a few bytes, of the sort that makes packing a frame interesting."""
    element, count = _element(unit), unit.draw.one_of((1, 2, 3, 5, 4, 7))
    size, type = element.size * count, f"[{count} x {element}]"
    form = unit.draw.below(3)
    if count == 1:
        type = element.text
    elif form == 1 and count in (2, 4):
        type = integer(element.bits, count).text
    elif form == 2:
        type = f"{{ {element}, [{count - 1} x {element}] }}"
    align = unit.draw.one_of((element.size, element.size, 1, 2, 4, 8, 16, 32, 128))
    whole = SafePlace(unit.symbol("var"), LDS, size, align, size, element=element)
    return _define_lds(unit, SharingRegion(whole, changes_hands=True), type)


def lds_dynamic(unit: TranslationUnit) -> SharingRegion | None:
    """Declares dynamic LDS, if there is room.

    At most one to a file, because all dynamic variables share an address.
    """
    region = pick_rows(unit, LDS, unit.symbol("dynamic"), min(unit.lds_free // 2, 8192))
    whole = region.whole
    if not unit.claim_lds(whole.above, whole.modulus):
        return None
    unit.dynamic_lds = whole.above
    unit.globals.append(
        f"{whole.pointer} = external addrspace(3) global [0 x {whole.element}], align {whole.modulus}"
    )
    return region


def constant_table(unit: TranslationUnit) -> SharingRegion:
    """Defines a table of numbers in constant memory."""
    element, count = _element(unit), unit.draw.one_of((16, 8, 32, 21))
    first = pick_number(unit.draw, 32) + 1
    numbers = (signed((first + n) ** 3 * 0x9E3779B97F4A7C15 >> 24, element.bits) for n in range(count))
    name, size, align = unit.symbol("table"), count * element.size, unit.draw.one_of((16, element.size))
    contents = ", ".join(f"{element} {number}" for number in numbers)
    unit.globals.append(
        f"{name} = internal addrspace(4) constant [{count} x {element}] [{contents}], align {align}"
    )
    return SharingRegion(SafePlace(name, CONSTANT, size, align, size, element=element))


def private_array(body: Body) -> SharingRegion:
    """Allocates an array on the stack.

    Small ones land in registers or LDS. Large ones land in scratch, and only a window is used.
    """
    element = _element(body.unit)
    used = min(body.draw.one_of((4, 8, 2, 3, 16, 6)), _MOST_ROW_BYTES // element.size)
    count, start, alignments = used, 0, [4, 16, 1]
    if body.draw.maybe("large_alloca"):
        count = body.draw.one_of((300, 80, 520, 1100))
        start = body.draw.one_of((0, 0, count - used, count // 2)) * element.size
        # A function must realign its stack for this.
        alignments.append(128)
    align = max(element.size, body.draw.one_of(alignments))
    name = body.alloca("array", f"[{count} x {element}]", align)
    room, size = used * element.size, count * element.size
    return SharingRegion(
        SafePlace(name, PRIVATE, room, align, size, start=start, element=element, uniform=False)
    )


def _pieces(body: Body, place: SafePlace) -> Iterator[tuple[int, Type]]:
    """Covers every byte of the place once."""
    by_element = body.maybe("element_type") and place.room * len(place.planes) <= 4 * place.element.size
    for plane in place.planes:
        done = 0
        while done < place.room:
            size = place.element.size if by_element else min(16, floor_power(place.room - done))
            type = {1: I8, 2: I16, 4: I32}.get(size) or (I64 if by_element else integer(32, size // 4))
            yield place.start + plane + done, type
            done += size


def fill(body: Body, place: SafePlace) -> None:
    """Initialises the bytes of a place, by memcpy from the input or by stores."""
    if body.maybe("fill_by_memcpy"):
        for plane in place.planes:
            source = moved(body, input_row(body), 16 * body.pick.below(64))
            target = moved(body, place, place.start + plane)
            transfer(body, "memcpy", target, source, Value(str(place.room), I32))
        return
    for offset, type in _pieces(body, place):
        if type.lanes == 1 and not body.maybe("fill_by_load"):
            value = body.binary("xor", scalar(body, type), len(body.lines) * 0x9E3779B1)
        else:
            value = from_input(body, type)
        store(body, place, offset, value)


def read_out(body: Body, place: SafePlace) -> None:
    """Loads the bytes of a place and delivers them to the output."""
    for value in [load(body, place, offset, type) for offset, type in _pieces(body, place)]:
        deliver(body, value)
