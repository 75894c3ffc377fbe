"""Statements about pointers themselves: phis of them, null, and pointers kept in memory."""

from msgspec.structs import replace

from generators.builder.addressing import moved
from generators.builder.body import Body
from generators.builder.memory import SafePlace
from generators.builder.operands import condition
from generators.builder.places import (
    aligned_start,
    clear_low_bits,
    either,
    open_regions,
    partner,
    pick_place,
    pick_region,
    plain_place,
    to_flat,
)
from generators.builder.values import Value, lowest_bit
from generators.shapes.accesses import loads, open_stream, read, write
from generators.shapes.control import MAX_DEPTH, MOST_ROUNDS, counted_loop, fork, inner, phi, two_way
from kernel.ir.types import FLAT


def use(body: Body, place: SafePlace) -> None:
    """One or two loads or stores through the place's pointer."""
    stream = open_stream(body, place)

    def access() -> None:
        if body.maybe("store") and place.writable:
            write(body, stream)
        else:
            body.owe(read(body, stream))

    body.pick.repeat(1, 2, access)


def pointer_phi(body: Body) -> None:
    """Two branches choose two places, perhaps in different address spaces."""
    first = pick_place(body, body.maybe("store"))
    if body.maybe("flat"):
        first = to_flat(body, first)
    second = partner(body, first, 4)
    if second is None:
        return use(body, first)
    first, second = aligned_start(body, first), aligned_start(body, second)
    uniform = body.maybe("uniform_branch")
    jump = two_way(condition(body, uniform))
    _, blocks = fork(body, jump, inner(body, uniform), (lambda: loads(body), None))
    name = phi(body, first.type, (first.pointer, second.pointer), blocks)
    return use(body, either(name, first, second, uniform))


def walk(body: Body) -> None:
    """A loop that advances a pointer."""
    walk_from(body, pick_place(body, body.maybe("store"), need=32))


def walk_from(body: Body, place: SafePlace) -> None:
    """As `walk`, within the place. Where it has no room for that, only an access or two."""
    start = aligned_start(body, place)
    step = body.pick.one_of((1, 2, -1, 3)) * start.element.size
    reach = abs(step) * (MOST_ROUNDS - 1)
    if body.context.depth >= MAX_DEPTH or reach >= start.room:
        return use(body, start)
    first = moved(body, start, reach) if step < 0 else start
    before, pointer = body.block, body.fresh("cursor")
    cursor = replace(
        first,
        pointer=pointer,
        start=0,
        room=start.room - reach,
        modulus=lowest_bit(step, start.modulus),
        below=start.below,
        above=start.above - reach,
        uniform=False,
    )

    def work(_: Value) -> None:
        head = len(body.lines)
        use(body, cursor)
        following = moved(body, cursor, step).pointer
        arrivals = f"[ {first.pointer}, {before} ], [ {following}, {body.block} ]"
        body.lines.insert(head, f"  {pointer} = phi {start.type} {arrivals}")

    return counted_loop(body, body.maybe("uniform_branch"), work)


def through_memory(body: Body, place: SafePlace) -> SafePlace:
    """Stores the pointer and loads it again, so that the compiler cannot tell where it came from."""
    type, slot = place.type, body.alloca("slot", place.type, 8)
    body.do(f"store volatile {place}, ptr addrspace(5) {slot}, align 8")
    return replace(place, pointer=body.emit(f"load volatile {type}, ptr addrspace(5) {slot}, align 8"))


def null_check(body: Body) -> None:
    """A pointer that may be null is cast, masked and tested. In LDS and scratch, null is all ones."""
    region = pick_region(body, open_regions(body, write=False))
    place = aligned_start(body, plain_place(body, region, 4))
    null = f"addrspacecast (ptr null to {place.type})"
    test = condition(body, body.maybe("uniform_branch"))
    name = body.emit(f"select i1 {test}, {place}, {place.type} {null}")
    place = replace(place, pointer=name, uniform=False)
    if body.maybe("pointer_in_memory"):
        place = through_memory(body, place)
    place = replace(place, pointer=body.emit(f"addrspacecast {place} to ptr"), space=FLAT)
    if body.maybe("masked_null"):
        place = replace(place, pointer=clear_low_bits(body, place, min(16, place.alignment_at(0))))
    jump = two_way(body.emit(f"icmp ne {place}, null"))
    fork(body, jump, inner(body, uniform=False), (lambda: use(body, place), None))
