"""Branches and loops, uniform and divergent, with and without barriers inside."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from generators.builder.body import Body, Context
from generators.builder.memory import Phase
from generators.builder.operands import condition, operand, scalar
from generators.builder.phases import pick_phase, synchronise
from generators.builder.results import deliver_oldest, deliver_owed
from generators.builder.values import I32, Value
from generators.shapes.accesses import loads

T = TypeVar("T")

MAX_DEPTH = 2
MOST_ROUNDS = 5
_MOST_OWED = 12


def statement(body: Body) -> None:
    """Writes one statement of a drawn shape, and delivers values if too many are owed."""
    body.unit.shapes[body.draw.choose("statements")](body)
    while len(body.owed) > _MOST_OWED:
        deliver_oldest(body)


def statements(body: Body, low: int = 1, high: int = 2) -> None:
    """Writes from `low` to `high` statements."""
    body.draw.repeat(low, high, lambda: statement(body))


def inner(body: Body, uniform: bool) -> Context:
    """The context inside a branch or a loop, whose condition is uniform or not."""
    return body.context._replace(depth=body.context.depth + 1, together=body.context.together and uniform)


def restore(body: Body, phase: Phase) -> None:
    """Goes back to an earlier phase.

    Paths that meet must agree on the rules, which takes one more barrier if they have changed.
    """
    if body.phase is not phase:
        synchronise(body, phase)


def phi(body: Body, type: object, names: Sequence[str], blocks: Sequence[str]) -> str:
    """Emits a phi with one name from each block, and gives its result."""
    pairs = ", ".join(f"[ {name}, {block} ]" for name, block in zip(names, blocks, strict=True))
    return body.emit(f"phi {type} {pairs}")


def fork(
    body: Body, jump: Callable[[list[str]], str], context: Context, arms: Sequence[Callable[[], T] | None]
) -> tuple[list[T], list[str]]:
    """Runs one of the arms, of which one may be missing. Gives their results and the blocks that meet."""
    join = body.fresh("join")
    labels = [body.fresh("arm") if arm else join for arm in arms]
    hint = ""
    if body.maybe("branch_weights"):
        weights = ", ".join(f"i32 {body.pick.one_of((1, 2000))}" for _ in labels)
        hint = f', !prof !{{!"branch_weights", {weights}}}'
    body.do(jump(labels) + hint)
    origin, checksum, phase = body.block, body.checksum, body.phase
    results, blocks, checksums = [], [], []
    for label, arm in zip(labels, arms, strict=True):
        body.checksum, body.block = checksum, origin
        if arm:
            body.start_block(label)
            with body.scope(context):
                mark = len(body.values)
                results.append(arm())
                deliver_owed(body, mark)
                restore(body, phase)
            body.do(f"br label {join}")
        blocks.append(body.block)
        checksums.append(body.checksum)
    body.start_block(join)
    if len(set(checksums)) > 1:
        body.checksum = phi(body, I32, checksums, blocks)
    return results, blocks


def two_way(test: str) -> Callable[[list[str]], str]:
    """A function that spells a branch on `test` to two labels."""
    return lambda labels: f"br i1 {test}, label {labels[0]}, label {labels[1]}"


def branch(body: Body) -> None:
    """An `if` around further statements, perhaps with an `else`."""
    if body.context.depth >= MAX_DEPTH:
        return loads(body)
    uniform = body.maybe("uniform_branch")
    jump = two_way(condition(body, uniform))
    if not body.maybe("else"):
        fork(body, jump, inner(body, uniform), (lambda: statements(body), None))
        return None
    type = body.unit.choose_type(16)

    def arm() -> str:
        statements(body, 0, 2)
        return operand(body, type).name

    names, blocks = fork(body, jump, inner(body, uniform), (arm, arm))
    body.owe(Value(phi(body, type, names, blocks), type))
    return None


def switch(body: Body) -> None:
    """A switch on two bits of a value, with statements in its arms."""
    if body.context.depth >= MAX_DEPTH:
        return loads(body)
    uniform = body.maybe("uniform_branch")
    selector = body.binary("and", scalar(body, I32, uniform), 3)

    def jump(labels: list[str]) -> str:
        cases = " ".join(f"i32 {number}, label {label}" for number, label in enumerate(labels[1:]))
        return f"switch {selector}, label {labels[0]} [ {cases} ]"

    arms = [lambda: statements(body, 1, 1)] * body.pick.between(2, 3)
    fork(body, jump, inner(body, uniform), (None, *arms))
    return None


def as_leader(body: Body, work: Callable[[], None]) -> None:
    """Puts what `work` writes into a branch that only the group's leader takes."""
    test = body.emit(f"icmp eq {body.item}, {body.unit.leader}")
    fork(body, two_way(test), inner(body, uniform=False)._replace(leading=True), (work, None))


def counted_loop(body: Body, uniform: bool, work: Callable[[Value], None], may_break: bool = False) -> None:
    """A loop of up to `MOST_ROUNDS` rounds that gives `work` the round's number."""
    rounds = Value(str(body.pick.between(2, 4)), I32)
    if body.maybe("variable_rounds") or not uniform:
        rounds = body.binary("add", body.binary("and", scalar(body, I32, uniform), 3), 2 if uniform else 1)
    head, done, counter, checksum = (body.fresh(stem) for stem in ("loop", "done", "round", "sum"))
    before, first_checksum = body.block, body.checksum
    body.do(f"br label {head}")
    body.start_block(head)
    phis, body.checksum = len(body.lines), checksum
    exits, checksums = [], []
    with body.scope(inner(body, uniform and not may_break)._replace(looping=True)):
        mark = len(body.values)
        work(Value(counter, I32, uniform))
        deliver_owed(body, mark)
        if may_break:
            rest = body.fresh("rest")
            body.do(two_way(condition(body, body.maybe("uniform_branch")))([rest, done]))
            exits, checksums = [body.block], [body.checksum]
            body.start_block(rest)
            statements(body, 1, 1)
            deliver_owed(body, mark)
    following = body.emit(f"add i32 {counter}, 1")
    body.do(two_way(body.emit(f"icmp ult i32 {following}, {rounds.name}"))([head, done]))
    latch = body.block
    body.lines[phis:phis] = (
        f"  {counter} = phi i32 [ 0, {before} ], [ {following}, {latch} ]",
        f"  {checksum} = phi i32 [ {first_checksum}, {before} ], [ {body.checksum}, {latch} ]",
    )
    body.start_block(done)
    if exits:
        body.checksum = phi(body, I32, [*checksums, body.checksum], [*exits, latch])


def loop(body: Body) -> None:
    """A counted loop around further statements, perhaps with a barrier or a break."""
    if body.context.depth >= MAX_DEPTH:
        return loads(body)

    def work(counter: Value) -> None:
        phase = body.phase
        body.offer(body.checksum_value())
        body.offer(counter)
        at_head = body.maybe("barrier_at_head") and body.context.together
        if at_head:
            synchronise(body, pick_phase(body))
        statements(body, 1, 3)
        if not at_head:
            restore(body, phase)

    return counted_loop(body, body.maybe("uniform_branch"), work, body.maybe("break"))
