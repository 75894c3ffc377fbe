"""Expressions from the table of operations, whose values may pass through branches, calls and memory."""

from collections.abc import Iterator
from contextlib import contextmanager

from generators.builder.addressing import fitted, load_as, store
from generators.builder.body import Body
from generators.builder.operands import condition
from generators.builder.places import pick_place
from generators.builder.results import has_room
from generators.operations.expressions import Expression
from generators.operations.leaves import hand_over, in_memory
from generators.operations.roles import with_defined_bits
from generators.operations.terms import Term, TermType
from generators.shapes.control import fork, inner, phi, two_way
from generators.shapes.conventions import through_call

_MOST_INEXACT_BYTES = 32


@contextmanager
def own_terms(expression: Expression) -> Iterator[None]:
    """Code that does not dominate what follows it."""
    count = len(expression.terms)
    yield
    del expression.terms[count:]


def _through_branch(expression: Expression, type: TermType, depth: int) -> Term:
    """One of two terms, by a phi. Each block is selected on its own, so the value needs a register."""
    body, uniform = expression.body, expression.body.pick.fraction() < expression.uniform_share
    first = expression.grow(type, depth)
    test = expression.grow(TermType("i1"), depth).name if body.pick.below(2) else condition(body, uniform)

    def arm() -> Term:
        with own_terms(expression):
            return expression.grow(type, depth + 1)

    (second,), blocks = fork(body, two_way(test), inner(body, uniform=False), (arm, None))
    name = phi(body, type, (second.name, first.name), blocks)
    return Term(name, type, max(first.bound, second.bound), max(first.nan, second.nan))


def _through_memory(expression: Expression, type: TermType, depth: int) -> Term:
    body, size = expression.body, type.layout.size
    term = with_defined_bits(body, expression.grow(type, depth + 1 - body.pick.below(2)))
    if in_memory(type) != type:
        return term
    place = pick_place(body, write=True, need=size)
    if not place.writable or place.room < size:
        return term
    offset = fitted(place, body.pick.below(8) * size, size, min(size & -size, 16))
    store(body, place, offset, term)
    return term._replace(name=load_as(body, place, offset, type), numbers=())


def pick_uniform_share(body: Body) -> float:
    return body.pick.one_of((1, 1, 0.5)) if body.maybe("uniform_terms") else 0


def _deliver_new_term(terms: Expression, type: TermType, depth: int) -> None:
    size = 1 << (type.layout.size - 1).bit_length()
    may_be_inexact = type.is_float and size <= _MOST_INEXACT_BYTES and has_room(terms.body, max(size, 4))
    hand_over(terms.body, terms.term(type, depth, may_be_inexact))


def expression(body: Body) -> None:
    """A few expressions of any types, which share operands and parts."""
    detours = [_through_branch, _through_branch, _through_memory]
    # A function would have to flush denormals as its kernel does.
    if not body.unit.flushes and body.maybe("call_in_expression"):
        detours += [through_call] * 2
    terms = Expression(body, pick_uniform_share(body), detours)
    for _ in range(body.pick.between(1, 3)):
        _deliver_new_term(terms, terms.palette.result_type(), body.pick.between(1, 3))


def elementwise(body: Body) -> None:
    """Many single operations and idioms on the same few operands, as a fused elementwise kernel has."""
    terms = Expression(body, body.pick.below(2), most_leaves=3)
    terms.palette.keep_first_family()
    for _ in range(2):
        type = terms.palette.result_type()
        for _ in range(body.pick.between(2, 4)):
            _deliver_new_term(terms, type, 1)
