"""The few types and operations that one expression is made of, so that they meet each other often."""

import re
from functools import cache

from generators.builder.body import Body
from generators.operations.idioms import IDIOMS, Idiom
from generators.operations.rows import Operation
from generators.operations.table import FAMILIES
from generators.operations.terms import FORMATS, TermType, term_type

_ODD_BITS = (24, 48, 4, 7, 12, 17, 31, 33, 40, 2, 63, 65, 96, 9, 23, 25)
_LANE_COUNTS = {
    "scalars": (1,),
    "pairs": (2,),
    "quads": (4,),
    "odd_vectors": (3, 3, 5, 6, 7),
    "long_vectors": (8, 16),
}
_MOST_BITS = 512
_FAMILIES_AT_ONCE = 4


@cache
def _fits(results: str, type: TermType) -> bool:
    return re.fullmatch(results, type.suffix) is not None


@cache
def _giving(family: str, type: TermType) -> tuple[list[Operation], list[Idiom]]:
    return (
        [each for each in FAMILIES[family] if _fits(each.results, type)],
        [each for each in IDIOMS.get(family, ()) if _fits(each.results, type)],
    )


class Palette:
    """Some element types and some families of operations."""

    def __init__(self, body: Body) -> None:
        self._pick = pick = body.pick
        self._integers = [self._integer() for _ in range(2)]
        self._floats = [self._float() for _ in range(2)]
        self._families = [pick.choose("families") for _ in range(_FAMILIES_AT_ONCE)]

    def _integer(self) -> str:
        name = self._pick.choose("widths")
        return f"i{self._pick.one_of(_ODD_BITS)}" if name == "odd_width" else "i" + name.removeprefix("width")

    def _float(self) -> str:
        name = self._pick.choose("floats")
        return next(element for element, format in FORMATS.items() if format.name == name)

    def _lanes(self, element: str) -> int:
        lanes = self._pick.one_of(_LANE_COUNTS[self._pick.choose("lane_counts")])
        return min(lanes, _MOST_BITS // 2 // TermType(element).bits)

    def keep_first_family(self) -> None:
        """Other families then give only the types that the first cannot."""
        del self._families[1:]

    def result_type(self) -> TermType:
        """A type that the first family has much to do with."""
        name = self._families[0]
        element = self._floats[0] if "float" in name else self._integers[0]
        if name.startswith("chip_"):
            types = self._pick.one_of(FAMILIES[name]).results
            return term_type(self._pick.one_of(types.split("|")))
        if "comparisons" in name or not self._pick.below(6):
            element = self._pick.one_of(("i1", "i1", *self._integers, self._floats[0]))
        return TermType(element, self._lanes(element))

    def can_give(self, operation: Operation, type: TermType) -> bool:
        return _fits(operation.results, type) and self._pick.has(operation.probe)

    def options(self, type: TermType) -> tuple[list[Operation], list[Idiom]]:
        """The operations and idioms of one family that give the type. It is of the palette if any is."""
        start = self._pick.below(len(self._families) + 1) % len(self._families)
        others = (self._pick.choose("families") for _ in range(8))
        for families in (self._families[start:], self._families[:start], others):
            for family in families:
                operations, idioms = _giving(family, type)
                if operations or idioms:
                    return operations, idioms
        return [], []

    def operand_type(self, letter: str, result: TermType) -> TermType | None:
        """A type for a letter of `Operation.operands`, if there is one."""
        own = self._floats if result.is_float else self._integers
        usual = ("f32", "f16", "f64") if result.is_float else ("i32", "i16", "i8", "i64")
        match letter:
            case "T" | "B" | "K" | "M":
                return {"T": result, "B": result.of("i1")}.get(letter, result.of("i32"))
            case "E":
                return TermType(result.element)
            case "V":
                return TermType(result.element, max(2, self._lanes(result.element)))
            case "S":
                return self._of_size(result)
            case "I" | "F":
                types = [result.of(each) for each in (self._floats if letter == "F" else self._integers)]
            case "J":
                types = [result.of(each) for each in (*self._integers, "i32") if int(each[1:]) <= 64]
            case "N":
                types = [each for each in map(result.of, (*own, *own, *usual)) if each.bits < result.bits]
            case "W":
                doubled = (
                    () if result.is_float or not 4 <= result.bits <= 64 else (f"i{2 * result.bits}",) * 3
                )
                types = [each for each in map(result.of, (*own, *usual, *doubled)) if each.bits > result.bits]
            case _:
                return term_type(letter)
        types = [each for each in types if each.bits * each.lanes <= _MOST_BITS]
        return self._pick.one_of(types) if types else None

    def _of_size(self, result: TermType) -> TermType | None:
        size = result.bits * result.lanes
        elements = [*self._integers, *self._floats, "i8", "i16", "i32", "i1"]
        elements += [f"i{result.bits}"] * 3 + [f"i{size}"] * (size <= 128)
        types = [
            TermType(each, size // TermType(each).bits)
            for each in elements
            if size % TermType(each).bits == 0
        ]
        types = [each for each in types if each != result and each.lanes <= 16]
        return self._pick.one_of(types) if types else None
