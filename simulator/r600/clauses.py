"""The rules of a clause. A clause is straight-line code, so they are checked on the text, once."""

from collections import deque
from collections.abc import Iterator, Sequence

from kernel.errors import Unsupported
from simulator import rules
from simulator.r600.instructions import (
    TRANS_SLOT,
    Alu,
    AluClause,
    Control,
    FetchClause,
    Group,
    OperandPlace,
)
from simulator.r600.located import Located, violation
from simulator.rules import Rule, Violation

MAX_ALU_SLOTS = 128
MAX_FETCHES = 16


def broken_rules(controls: Sequence[Control], is_cayman: bool) -> Iterator[Violation]:
    """The violations that the text of the clauses shows."""
    clauses = [control for control in controls if isinstance(control, AluClause)]
    yield from _strays(controls)
    yield from _queue(clauses)
    yield from _clause_local_state(clauses)
    for clause in clauses:
        literal_slots = sum(len(group.literals) // 2 for group in clause.groups)
        yield from _size(clause, MAX_ALU_SLOTS, _members(clause), literal_slots)
        previous = Group()
        for group in clause.groups:
            yield from _slots(group, is_cayman)
            yield from _operands(clause, previous, group)
            previous = group
    for control in controls:
        if isinstance(control, FetchClause):
            yield from _size(control, MAX_FETCHES, control.fetches)
            yield from _dependent_fetches(control)


def _members(clause: AluClause) -> list[Alu]:
    return [member for group in clause.groups for member in group.members]


def _reads(member: Alu, place: OperandPlace) -> bool:
    return any(source.place is place for source in member.form.sources)


def _strays(controls: Sequence[Control]) -> Iterator[Violation]:
    for before, control in zip([None, *controls], controls, strict=False):
        if isinstance(control, Alu):
            detail = f"{control} is in no ALU clause" + (f": it follows {before}" if before else "")
            yield violation(rules.OUTSIDE_CLAUSE, detail, *filter(None, (control, before)))


def _size(
    clause: AluClause | FetchClause, limit: int, members: Sequence[Located], literal_slots: int = 0
) -> Iterator[Violation]:
    if clause.slots != (listed := len(members) + literal_slots):
        yield violation(
            rules.CLAUSE_COUNT, f"{clause} runs {clause.slots} slots, but its clause has {listed}", clause
        )
    elif clause.slots > limit:
        detail = f"{clause} needs {clause.slots} slots to reach {members[-1]}, but a clause holds {limit}"
        yield violation(rules.CLAUSE_TOO_LONG, detail, clause, members[-1])


def _queue(clauses: Sequence[AluClause]) -> Iterator[Violation]:
    for number, clause in enumerate(clauses):
        waiting: deque[Alu] = deque()
        for group in clause.groups:
            pops = [member for member in group.members if _reads(member, OperandPlace.QUEUE)]
            if len(pops) > 1:
                raise Unsupported(f"two reads of OQAP in one group are not modelled: {pops[0]} and {pops[1]}")
            for pop in pops:
                if not waiting:
                    detail = f"{pop} pops the LDS queue, but no push is waiting in the clause of {clause}"
                    yield violation(rules.QUEUE_EMPTY, detail, pop, clause)
                elif (push := waiting.popleft()).form.predicate != pop.form.predicate:
                    detail = f"{push} and its pop {pop} run under different predicates"
                    yield violation(rules.QUEUE_PREDICATE, detail, pop, push)
            waiting.extend(member for member in group.members if member.form.pushes)
        if waiting:
            yield _stranded(waiting[0], clause, clauses[number + 1 :])


def _stranded(push: Alu, clause: AluClause, later: Sequence[AluClause]) -> Violation:
    for member in (member for following in later for member in _members(following)):
        if _reads(member, OperandPlace.QUEUE):
            detail = f"{member} pops what {push} pushed, but the LDS queue does not survive its clause"
            return violation(rules.QUEUE_ACROSS_CLAUSES, detail, member, push)
        if member.form.pushes:
            break
    detail = f"what {push} pushed is still in the LDS queue when the clause of {clause} ends"
    return violation(rules.QUEUE_NOT_EMPTY, detail, push, clause)


def _clause_local_state(clauses: Sequence[AluClause]) -> Iterator[Violation]:
    """AR.x and the predicate bit must be set by an earlier group of the clause that uses them."""
    address: Located | None = None
    predicate: Located | None = None
    for clause in clauses:
        has_address = has_predicate = False
        for group in clause.groups:
            for member in group.members:
                written = member.form.destination
                indexes = _reads(member, OperandPlace.INDEXED) or (
                    written and written.place is OperandPlace.INDEXED
                )
                if indexes and not has_address:
                    yield _unset(rules.ADDRESS_ACROSS_CLAUSES, "AR.x", member, address, clause)
                if member.form.predicate is not None and not has_predicate:
                    rule = rules.PREDICATE_ACROSS_CLAUSES
                    yield _unset(rule, "the predicate bit", member, predicate, clause)
            for member in group.members:
                if member.opcode == "MOVA_INT":
                    address, has_address = member, True
                if member.form.sets_predicate:
                    predicate, has_predicate = member, True


def _unset(rule: Rule, state: str, user: Alu, setter: Located | None, clause: AluClause) -> Violation:
    if setter is None:
        detail = f"{user} uses {state}, which no earlier group sets in the clause of {clause}"
    else:
        detail = f"{user} uses {state} from {setter}, but {state} does not survive its clause"
    return violation(rule, detail, user, setter or clause)


def _slots(group: Group, is_cayman: bool) -> Iterator[Violation]:
    first, last = group.members[0], group.members[-1]
    if not last.form.ends_group:
        yield violation(rules.GROUP_ACROSS_CLAUSES, f"the clause ends inside the group of {last}", last)
    for member in group.members:
        if member.slot == TRANS_SLOT and (is_cayman or member is not last):
            other = first if member is last else last
            yield violation(rules.GROUP_SLOTS, f"{member} and {other} do not fit in one group", member, other)


def _operands(clause: AluClause, previous: Group, group: Group) -> Iterator[Violation]:
    for member in group.members:
        for source in member.form.sources:
            if source.place is OperandPlace.PREVIOUS:
                if not any(m.slot == source.index and m.form.destination for m in previous.members):
                    before = previous.members[-1] if previous.members else clause
                    detail = f"{member} reads a PV or PS slot that holds no result after {before}"
                    yield violation(rules.PREVIOUS_RESULT, detail, member, before)
            elif source.place is OperandPlace.LITERAL:
                if source.index >= len(group.literals):
                    yield violation(
                        rules.MISSING_LITERAL, f"{member} reads a literal that its group lacks", member
                    )
            elif source.place in (OperandPlace.BANK0, OperandPlace.BANK1):
                locked = clause.banks[source.place is OperandPlace.BANK1]
                if source.index >= len(locked):
                    detail = f"{member} reads a constant that {clause} does not lock"
                    yield violation(rules.CONSTANT_NOT_LOCKED, detail, member, clause)


def _dependent_fetches(clause: FetchClause) -> Iterator[Violation]:
    for number, fetch in enumerate(clause.fetches):
        for earlier in clause.fetches[:number]:
            if fetch.address in earlier.destination:
                detail = f"{fetch} takes its address from {earlier} of the same clause"
                yield violation(rules.DEPENDENT_FETCH, detail, fetch, earlier)
