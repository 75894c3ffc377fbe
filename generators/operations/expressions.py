"""Growing an expression of a wanted type, from its result down to its leaves."""

import ast
from collections.abc import Callable, Sequence
from functools import partial

from generators.builder.body import Body
from generators.operations.constants import pick_width, sharp_constant
from generators.operations.idioms import NUMBERS
from generators.operations.leaves import fresh_leaf
from generators.operations.palettes import Palette
from generators.operations.roles import ROLES, Use
from generators.operations.rows import Operation
from generators.operations.table import FAMILIES, OPERATIONS
from generators.operations.terms import Term, TermType, constant
from generators.operations.writing import is_inexact, write

Detour = Callable[["Expression", TermType, int], Term]
"""Gives a term of the type, within the depth, by a way that is no operation."""

_Grow = Callable[[TermType, bool], Term]
"""Gives a term of the type, which may be inexact if the flag says so."""

_SIBLINGS = {
    operation.name: [each for each in family if len(each.operands) == len(operation.operands)]
    for family in FAMILIES.values()
    for operation in family
}
_MOST_OPERATIONS = 14


class Expression:
    """Terms in the making that share a palette, and may use each other."""

    def __init__(
        self,
        body: Body,
        uniform_share: float,
        detours: Sequence[Detour] = (),
        most_leaves: int = _MOST_OPERATIONS,
    ) -> None:
        """`uniform_share` of the loads are the same in all work-items.

        Once a type has `most_leaves` terms, every further leaf of that type is one of those.
        """
        self.body = body
        self.palette = Palette(body)
        self.uniform_share = uniform_share
        self.terms: list[Term] = []
        """Exact ones that are in scope."""
        self.detours = detours
        self._most_leaves = most_leaves
        self._left = 0

    def term(self, type: TermType, depth: int, may_be_inexact: bool = False) -> Term:
        """A new expression of at most that depth, where an idiom counts as one operation."""
        self._left = _MOST_OPERATIONS
        return self.grow(type, depth, may_be_inexact)

    def grow(self, type: TermType, depth: int, may_be_inexact: bool = False) -> Term:
        """A part of the expression that `term` has begun."""
        body = self.body
        if self._left <= 0 or (depth <= 0 and (type.bits > 1 or depth < -1)):
            return self.leaf(type)
        if self.detours and body.maybe("detour"):
            return body.pick.one_of(self.detours)(self, type, depth - 1)
        operand = partial(self.operand, depth - 1)
        for _ in range(3):
            operations, idioms = self.palette.options(type)
            if idioms and (not operations or body.maybe("idiom")):
                formula = body.pick.one_of(idioms).formula
                return _Spelling(self, formula, type, depth - 1).term(formula, type, may_be_inexact)
            if operations:
                operation = body.pick.one_of(operations)
                if term := self.apply(
                    operation, type, may_be_inexact, self.palette.operand_type, (), operand
                ):
                    return term
        return self.leaf(type)

    def operand(self, depth: int, type: TermType, may_be_inexact: bool) -> Term:
        return self.grow(type, depth - self.body.pick.below(2), may_be_inexact)

    def leaf(self, type: TermType) -> Term:
        earlier = [term for term in self.terms if term.type == type]
        if len(earlier) >= self._most_leaves:
            return self.body.pick.one_of(earlier[: self._most_leaves])
        if earlier and self.body.maybe("shared_term"):
            return self.body.pick.one_of(earlier)
        self.terms.append(fresh_leaf(self.body, type, self.body.pick.fraction() < self.uniform_share))
        return self.terms[-1]

    def apply(
        self,
        operation: Operation,
        type: TermType,
        may_be_inexact: bool,
        type_of: Callable[[str, TermType], TermType | None],
        given: Sequence[_Grow],
        other: _Grow,
    ) -> Term | None:
        """Emits the operation, if it can give the type. `other` makes the operands after the `given`."""
        body, pick = self.body, self.body.pick
        if not self.palette.can_give(operation, type):
            return None
        specs = [spec.partition(":") for spec in operation.operands]
        types = {letter: type_of(letter, type) for letter in dict.fromkeys(spec[0] for spec in specs)}
        if None in types.values():
            return None
        if not may_be_inexact and is_inexact(body, operation, filter(None, (type, *types.values()))):
            return None
        self._left -= 1
        operands: list[Term] = []
        # With constants alone there would be nothing left to compile.
        constant_at = pick.one_of((1, 1, 2, 0)) if len(specs) > 1 and body.maybe("constant_operand") else None
        for position, (letter, _, name) in enumerate(specs):
            wanted, role = types[letter], ROLES[name]
            assert wanted
            inexact = may_be_inexact and role.takes_inexact and wanted.is_float and type.is_float
            if letter == "M":
                term = self._mask(type, operands[0].type.lanes)
            elif position < len(given):
                term = given[position](wanted, inexact)
            elif position == constant_at or pick.fraction() < role.constant_share:
                term = role.constant(body, wanted)
            else:
                term = other(wanted, inexact)
            if role.constant_share == 1 and not term.numbers:
                term = role.constant(body, wanted)
            operands.append(role.fit(Use(body, type, operands), term))
        result = write(body, operation, type, operands, may_be_inexact)
        if not result.is_inexact:
            self.terms.append(result)
        return result

    def _mask(self, result: TermType, source_lanes: int) -> Term:
        pick, lanes = self.body.pick, range(result.lanes)
        start, step = pick.below(2 * source_lanes), pick.one_of((0, 1, -1, 2, None, None))
        picks = (pick.below(2 * source_lanes) if step is None else start + lane * step for lane in lanes)
        return constant(result.of("i32"), *(each % (2 * source_lanes) for each in picks))


class _Spelling:
    """One use of an idiom, in which each name and each letter of a type keeps its meaning."""

    def __init__(self, expression: Expression, formula: ast.expr, result: TermType, depth: int) -> None:
        self._expression, self._result, self._depth = expression, result, depth
        self._pick = pick = expression.body.pick
        self._terms: dict[tuple[str, TermType], Term] = {}
        self._types: dict[tuple[str, TermType], TermType | None] = {}
        self._width = pick_width(pick, max(result.bits, 2) if result.bits > 1 else 32)
        nodes = [node for node in ast.walk(formula) if isinstance(node, ast.expr)]
        is_changed = expression.body.maybe("changed_term")
        self._changed = [pick.one_of(nodes) for _ in range(2 * is_changed)]

    def term(self, node: ast.expr, type: TermType, may_be_inexact: bool) -> Term:
        expression, pick = self._expression, self._pick
        is_changed = any(node is each for each in self._changed)
        if isinstance(node, ast.Call):
            assert isinstance(node.func, ast.Name)
            name = node.func.id.lower()
            operation = pick.one_of(_SIBLINGS[name]) if is_changed else OPERATIONS[name]
            given = [partial(self.term, argument) for argument in node.args]
            other = partial(expression.operand, self._depth)
            term = expression.apply(operation, type, may_be_inexact, self._type_of, given, other)
            return term or expression.grow(type, self._depth)
        if isinstance(node, ast.Name) and node.id not in NUMBERS:
            if is_changed or (node.id, type) not in self._terms:
                is_constant = node.id in "kl"
                new = (
                    sharp_constant(pick, type)
                    if is_constant
                    else expression.operand(self._depth, type, False)
                )
                self._terms[node.id, type] = new
            return self._terms[node.id, type]
        number = self._number(node, type) + (pick.one_of((1, -1)) if is_changed else 0)
        if is_changed and type.lanes > 1:
            return constant(type, number, self._number(node, type))
        return constant(type, number)

    def _number(self, node: ast.expr, type: TermType) -> float:
        if not isinstance(node, ast.Name):
            return float(ast.literal_eval(node))
        sizes = [each.bits for each in (self._result, *self._types.values()) if each and each.bits > 1]
        number = NUMBERS[node.id](type.bits, min(sizes, default=8), self._width % type.bits)
        return number if type.is_float or isinstance(number, int) else -1

    def _type_of(self, letter: str, result: TermType) -> TermType | None:
        if (letter, result) not in self._types:
            own, is_wanted = result.of(self._result.element), self._result.is_float == (letter == "F")
            type = self._expression.palette.operand_type(letter, result)
            if letter in ("I", "F") and is_wanted and own.bits > 1:
                type = own
            self._types[letter, result] = type
            if type and letter in "NWS":
                # A cast back leads to the type that it came from.
                self._types.setdefault(({"N": "W", "W": "N", "S": "S"}[letter], type), result)
        return self._types[letter, result]
