"""The notation of the opcode tables."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from simulator.gcn.chips import GFX10_UP, Chips
from simulator.gcn.dialect import Statement
from simulator.gcn.table import Names, Table

Compute = Callable[..., Any]


class Slot(NamedTuple):
    """A source or a result of an opcode."""

    kind: str
    implied: str = ""
    """The register, if the text does not name one; `dst` is the first result's."""


@dataclass(frozen=True, slots=True)
class Opcode:
    """What an ALU opcode reads, computes and writes."""

    results: tuple[Slot, ...]
    sources: tuple[Slot, ...]
    compute: Compute
    saturates: bool = False
    """`clamp` limits the exact integer result to its type."""
    keeps_high_half: Chips = GFX10_UP
    """The chips on which a 16-bit result leaves the rest of its register alone."""
    without_ieee: Compute | None = None
    """What it computes when the kernel turns IEEE mode off, if that differs."""
    parameters: Callable[[Statement], tuple[Any, ...]] | None = None
    """Reads the first arguments of `compute` from the modifiers."""

    def in_mode(self, ieee: bool) -> "Opcode":
        return replace(self, compute=self.without_ieee) if self.without_ieee and not ieee else self


ALU_OPCODES: Table[Opcode] = Table()


def define(names: Names, signature: str, compute: Compute, **traits: Any) -> None:
    """Adds a row. `traits` are further fields of `Opcode`.

    A signature is `results <- sources`, each a type or `type@register`. `T` is the type that the opcode's
    name ends in, such as `f32`, or `u32` for `b32`.
    """
    for chips, spellings in names.items():
        for name in spellings.split():
            own_type = name.rpartition("_")[2].replace("b", "u")
            results, sources = map(_slots, signature.replace("T", own_type).split("<-"))
            ALU_OPCODES.add({chips: name}, Opcode(results, sources, compute, **traits))


def _slots(text: str) -> tuple[Slot, ...]:
    return tuple(Slot("bool", "scc") if word == "scc" else Slot(*word.split("@")) for word in text.split())
