"""Everything that changes what a line of assembly means, and the line itself."""

from dataclasses import dataclass
from functools import cache

from kernel.errors import Unsupported
from kernel.targets import Feature, Target
from simulator.gcn.chips import Chips


@dataclass(frozen=True, slots=True, eq=False)
class Dialect:
    """A target with the modes that bear on what its instructions mean.

    Compared by identity, which keeps the decode cache quick: get one from `dialect_of`.
    """

    target: Target
    wave_size: int
    sram_ecc: bool
    xnack: bool
    ieee: bool

    def has(self, feature: Feature) -> bool:
        return self.target.has(feature)

    def is_among(self, chips: Chips) -> bool:
        return self.target.processor in chips


dialect_of = cache(Dialect)


class Statement:
    """`name operand, operand modifier modifier:value`. A builder takes each modifier that it models."""

    __slots__ = ("modifiers", "name", "operands", "rest")

    def __init__(self, text: str) -> None:
        self.name, _, self.rest = text.partition(" ")
        # The second half of a dual instruction is a statement of its own.
        self.operands = self.rest.partition(" :: ")[0].split(", ") if self.rest else []
        self.modifiers: dict[str, str] = {}
        if self.operands and " " in self.operands[-1]:
            self.operands[-1], *modifiers = self.operands[-1].split()
            for modifier in modifiers:
                key, _, value = modifier.partition(":")
                self.modifiers[key] = value

    def flag(self, name: str) -> bool:
        return self.modifiers.pop(name, None) is not None

    def number(self, name: str, default: int = 0) -> int:
        value = self.modifiers.pop(name, None)
        return default if value is None else int(value, 0)

    def numbers(self, name: str, count: int, default: int = 0) -> list[int]:
        """A list such as `op_sel:[0,1]`, filled up to `count`."""
        value = self.modifiers.pop(name, None)
        given = [int(entry) for entry in value[1:-1].split(",")] if value else []
        return given + [default] * (count - len(given))

    def expect_operands(self, count: int) -> list[str]:
        if len(self.operands) != count:
            raise Unsupported(f"{self.name} with {len(self.operands)} operands")
        return self.operands
