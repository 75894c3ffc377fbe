"""Statements in which work-items hand data to each other."""

from msgspec.structs import replace

from generators.builder import variables
from generators.builder.addressing import pick_permutation, row_of, strided
from generators.builder.body import Body
from generators.builder.indices import indexed
from generators.builder.memory import Permutation, SafePlace, Sharing, SharingRegion, SharingRule
from generators.builder.operands import condition
from generators.builder.phases import pick_phase, synchronise
from generators.builder.places import enter, pick_region
from generators.builder.results import deliver, deliver_owed
from generators.builder.values import I32, Value
from generators.shapes.accesses import Stream, loads, open_stream, overwrite, read, write
from generators.shapes.control import MAX_DEPTH, as_leader, counted_loop, fork, inner, statements, two_way


def _pick_shared_rows(body: Body) -> SharingRegion | None:
    regions = [region for region in body.phase.rules if region.stride and region.changes_hands]
    return pick_region(body, regions) if regions and body.context.together else None


def _switch_to(body: Body, region: SharingRegion, sharing: Sharing) -> None:
    if body.phase.rules[region].sharing is not sharing:
        synchronise(body, pick_phase(body).changed({region: SharingRule(sharing)}))


def _read_some(body: Body, stream: Stream) -> None:
    body.pick.repeat(1, 3, lambda: body.owe(read(body, stream)))


def _write_some(body: Body, stream: Stream) -> None:
    body.pick.repeat(1, 2, lambda: write(body, stream))


def exchange(body: Body) -> None:
    """Everyone writes a row, and after a barrier reads someone else's."""
    region = _pick_shared_rows(body)
    if region is None:
        return loads(body)
    _switch_to(body, region, Sharing.ROWS)
    _write_some(body, open_stream(body, enter(body, region)))
    _switch_to(body, region, Sharing.READ)
    return _read_some(body, open_stream(body, row_of(body, region, pick_permutation(body))))


def late_use(body: Body) -> None:
    """Loads now, and uses the values only in a branch, when the memory holds something else."""
    if body.context.depth >= MAX_DEPTH:
        return loads(body)
    uniform = body.maybe("uniform_branch")
    test, mark = condition(body, uniform), len(body.values)
    region = _pick_shared_rows(body) if body.maybe("barrier_before_use") else None
    if region:
        _switch_to(body, region, Sharing.READ)
        _read_some(body, open_stream(body, row_of(body, region, pick_permutation(body))))
        _switch_to(body, region, Sharing.ROWS)
    else:
        overwrite(body)
    late = [body.take_over(value) for value in body.values[mark:]]
    del body.values[mark:]

    def arm() -> None:
        if region:
            variables.fill(body, enter(body, region))
        statements(body, 0, 1)
        for value in late:
            deliver(body, value)

    fork(body, two_way(test), inner(body, uniform), (arm, None))
    return None


def _half(row: SafePlace, which: int) -> SafePlace:
    if len(row.planes) > 1:
        return replace(row, planes=row.planes[which::2])
    room = row.room // row.element.size // 2 * row.element.size
    return replace(row, start=row.start + which * room, room=room)


def handoff(body: Body) -> None:
    """Reads one half of a neighbour's row while the other is written, then swaps halves at a barrier.

    The reads on both sides have one base, and only the barrier stands between them.
    """
    region = _pick_shared_rows(body)
    if region is None or region.stride * len(region.whole.planes) < 2 * region.whole.element.size:
        return loads(body)
    mine, theirs = row_of(body, region, Permutation()), row_of(body, region, pick_permutation(body))
    closed, element = {region: SharingRule(Sharing.CLOSED)}, region.whole.element
    synchronise(body, body.phase.changed(closed))
    _write_some(body, open_stream(body, _half(mine, 1), element))
    _read_some(body, open_stream(body, _half(theirs, 0), element))
    synchronise(body, body.phase)
    _read_some(body, open_stream(body, _half(theirs, 1), element))
    _write_some(body, open_stream(body, _half(mine, 0), element))
    return synchronise(body, pick_phase(body))


def double_buffer(body: Body) -> None:
    """A loop with one barrier, which reads one half of a region while it writes the other."""
    region = _pick_shared_rows(body)
    if region is None or body.context.depth >= MAX_DEPTH:
        return loads(body)
    whole = region.whole
    if len(whole.planes) > 1:
        gap, room = whole.planes[1], region.stride
    else:
        gap = room = region.stride // whole.element.size // 2 * whole.element.size
    if not room:
        return loads(body)
    at_head = body.maybe("barrier_at_head")
    phase = body.phase.changed({region: SharingRule(Sharing.CLOSED)})
    if body.maybe("barrier_before_loop") or not at_head:
        synchronise(body, phase)
    mine, theirs = (
        replace(row_of(body, region, rows), planes=(0,)) for rows in (Permutation(), pick_permutation(body))
    )

    def work(counter: Value) -> None:
        if at_head:
            synchronise(body, phase)
        body.context = body.context._replace(together=False)
        front, mark = body.binary("and", counter, 1), len(body.values)
        _read_some(body, open_stream(body, strided(body, theirs, front, 2, gap, room)))
        statements(body, 0, 1)
        back = strided(body, mine, body.binary("xor", front, 1), 2, gap, room)
        _write_some(body, open_stream(body, back))
        deliver_owed(body, mark)
        if not at_head:
            synchronise(body, phase)

    counted_loop(body, True, work)
    return synchronise(body, pick_phase(body))


def leader(body: Body) -> None:
    """One work-item has whole regions to itself, so its addresses can be uniform."""
    rules = body.phase.rules
    if body.context.depth >= MAX_DEPTH:
        return loads(body)
    if all(rule.sharing is not Sharing.LEADER for rule in rules.values()):
        regions = [region for region in rules if region.changes_hands]
        if regions and body.context.together:
            synchronise(body, body.phase.changed({pick_region(body, regions): SharingRule(Sharing.LEADER)}))

    def work() -> None:
        phase = body.phase
        rows = [region for region, rule in phase.rules.items() if rule.sharing is Sharing.ROWS]
        body.phase = phase.changed(dict.fromkeys(rows, SharingRule(Sharing.CLOSED)))
        overwrite(body)
        body.phase = phase
        statements(body, 0, 2)

    return as_leader(body, work)


def gemm(body: Body) -> None:
    """The inner loop of a 2 x 2 tile of a matrix product, unrolled: reads from four bases, interleaved."""
    region = _pick_shared_rows(body)
    if region is None or region.whole.room < 128:
        return loads(body)
    _switch_to(body, region, Sharing.READ)
    steps = body.pick.one_of((2, 4))
    streams = []
    for _ in range(4):
        place = indexed(body, replace(region.whole, element=I32), 64)
        step, plane = body.pick.one_of((2, 1, 3, 4)), body.pick.below(len(place.planes))
        streams.append(Stream(place, I32, "strided", 0, step, plane))
    sums: list[Value] = []
    for _ in range(steps):
        values = [read(body, stream) for stream in streams]
        words = [v if v.type is I32 else body.resize(body.extract(body.owe(v), 0), I32) for v in values]
        products = [body.binary("mul", a, b) for a in words[:2] for b in words[2:]]
        sums = [body.binary("add", *pair) for pair in zip(sums, products, strict=True)] if sums else products
    for total in sums:
        body.owe(total)
    return None
