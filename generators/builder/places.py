"""Choosing where to load or store, within the rules of the current phase."""

from msgspec.structs import replace

from generators.builder.addressing import (
    fitted,
    input_row,
    laundered,
    moved,
    pick_permutation,
    rebased,
    row_of,
)
from generators.builder.body import Body
from generators.builder.indices import indexed
from generators.builder.memory import Permutation, SafePlace, Sharing, SharingRegion
from generators.builder.operands import condition
from generators.builder.values import Value, integer, lowest_bit
from kernel.ir.types import CONSTANT, FLAT, GLOBAL, LDS, PRIVATE

_SPACES = {"lds": LDS, "global": GLOBAL, "constant": CONSTANT, "private": PRIVATE}


def open_regions(body: Body, write: bool) -> list[SharingRegion]:
    """The regions that this work-item may now read or, with `write`, write."""
    allowed = [Sharing.ROWS, Sharing.OWN]
    if body.context.leading:
        allowed.append(Sharing.LEADER)
    if not write:
        allowed.append(Sharing.READ)
    return [region for region, rule in body.phase.rules.items() if rule.sharing in allowed]


def pick_region(body: Body, regions: list[SharingRegion]) -> SharingRegion:
    """One of the regions, in a picked address space if any lies there."""
    space = _SPACES[body.pick.choose("spaces")]
    return body.pick.one_of([region for region in regions if region.whole.space == space] or regions)


def enter(body: Body, region: SharingRegion) -> SafePlace:
    """The part of an open region that this work-item may touch."""
    rule = body.phase.rules[region]
    if region.alias and body.pick.below(2):
        region = region.alias
    if rule.sharing is Sharing.ROWS:
        return replace(row_of(body, region, rule.rows), writable=True)
    if rule.sharing is not Sharing.READ:
        return replace(region.whole, writable=True)
    if body.maybe("any_row") or not region.stride:
        return region.whole
    if region is body.input:
        return input_row(body)
    return row_of(body, region, pick_permutation(body) if body.maybe("other_row") else Permutation())


def plain_place(body: Body, region: SharingRegion, need: int) -> SafePlace:
    """A place in the region, behind up to two data-dependent indices."""
    place = enter(body, region)
    for decision in ("dynamic_index", "second_index"):
        if not body.maybe(decision):
            break
        place = indexed(body, place, need)
    return place


def pick_place(body: Body, write: bool = False, need: int = 4) -> SafePlace:
    """A writable place if that is asked for and there is one. It has `need` bytes if its region does."""
    region = pick_region(body, open_regions(body, write) or open_regions(body, False))
    return disguised(body, plain_place(body, region, need), need)


def disguised(body: Body, place: SafePlace, need: int) -> SafePlace:
    """The same bytes, or others as good, behind a pointer that is harder to see through."""
    if body.maybe("flat"):
        place = to_flat(body, place)
    if body.maybe("pointer_select"):
        other = partner(body, place, need)
        if other:
            place, other = aligned_start(body, place), aligned_start(body, other)
            uniform = body.maybe("uniform_branch")
            name = body.emit(f"select i1 {condition(body, uniform)}, {place}, {other}")
            place = either(name, place, other, uniform)
            if body.maybe("dynamic_index"):
                place = indexed(body, place, need)
    if body.maybe("launder"):
        place = rebased(body, place)
        place = moved(
            body, place, fitted(place, body.pick.below(4) * place.element.size, 1, place.element.size)
        )
        place = laundered(body, place)
    if body.maybe("ptrmask"):
        place = masked(body, place)
    return place


def to_flat(body: Body, place: SafePlace) -> SafePlace:
    """The same place, behind a flat pointer."""
    if place.space == FLAT:
        return place
    # A pointer outside its object might happen to be its space's null, which a cast would change.
    place = rebased(body, place)
    if body.maybe("constant_expression") and place.is_constant:
        return replace(place, pointer=f"addrspacecast ({place} to ptr)", space=FLAT)
    return replace(place, pointer=body.emit(f"addrspacecast {place} to ptr"), space=FLAT)


def partner(body: Body, place: SafePlace, need: int) -> SafePlace | None:
    """Another place that a pointer of this type can reach, writable if this one is."""
    regions = [r for r in open_regions(body, place.writable) if place.space in (FLAT, r.whole.space)]
    if not regions:
        return None
    other = plain_place(body, body.pick.one_of(regions), need)
    return to_flat(body, other) if place.space == FLAT else other


def aligned_start(body: Body, place: SafePlace) -> SafePlace:
    """One plane, with the pointer at its start and that start aligned if there is room to skip."""
    skip = -(place.residue + place.start) % min(place.modulus, place.element.size)
    if skip < place.room:
        place = replace(place, start=place.start + skip, room=place.room - skip)
    return rebased(body, place)


def either(pointer: str, first: SafePlace, second: SafePlace, uniform: bool) -> SafePlace:
    """What holds for a pointer that is one of two rebased ones."""
    return replace(
        first,
        pointer=pointer,
        room=min(first.room, second.room),
        modulus=lowest_bit(first.residue - second.residue, min(first.modulus, second.modulus)),
        below=min(first.below, second.below),
        above=min(first.above, second.above),
        uniform=uniform and first.uniform and second.uniform,
        writable=first.writable and second.writable,
    )


def clear_low_bits(body: Body, place: SafePlace, align: int) -> str:
    """Emits an llvm.ptrmask that rounds the pointer down to `align`, and gives its result."""
    mask = Value(str(-align), integer(body.unit.pointer_bits(place.space)))
    return body.intrinsic(place.type, f"ptrmask.p{place.space}.{mask.type}", place, mask)


def masked(body: Body, place: SafePlace) -> SafePlace:
    """Steps a little past an aligned pointer, and gets back to it with llvm.ptrmask."""
    place = aligned_start(body, place)
    align = min(place.alignment_at(0), 64)
    past = moved(body, place, body.pick.below(min(align, place.room)))
    return replace(place, pointer=clear_low_bits(body, past, align))
