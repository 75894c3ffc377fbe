"""A decoded instruction: a record of what it is, which rules observe, and the function that runs it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from simulator.gcn.convoy import Convoy, Effect
from simulator.gcn.dialect import Dialect, Statement


class Unit(Enum):
    """The part of the chip that runs an instruction."""

    SALU = auto()
    """Also branches, waits and the like."""
    VALU = auto()
    SMEM = auto()
    VMEM = auto()
    """Buffer, global and scratch instructions."""
    FLAT = auto()
    DS = auto()


_UNITS = {
    ("s_load_", "s_buffer_load_", "s_dcache_"): Unit.SMEM,
    ("v_",): Unit.VALU,
    ("buffer_", "global_", "scratch_"): Unit.VMEM,
    ("flat_",): Unit.FLAT,
    ("ds_",): Unit.DS,
}


def unit_of(opcode: str) -> Unit:
    return next((unit for prefixes, unit in _UNITS.items() if opcode.startswith(prefixes)), Unit.SALU)


class Behaviour(NamedTuple):
    """What a builder makes of a statement. Sets of registers are as `registers.halves` gives them."""

    run: Effect
    reads: int = 0
    writes: int = 0
    behind_vector_loads: int = 0
    """The registers that it loads in order with earlier vector loads, and so need not wait for."""


Builder = Callable[[Statement, Dialect], Behaviour]
Observer = Callable[[Convoy, "Instruction"], None]
"""A rule that sees an instruction before it runs, and raises Halt if the rule is broken."""


@dataclass(slots=True)
class Instruction:
    """One line of assembly, decoded. It is shared between runs, and never changes after `decode`."""

    opcode: str
    """Without its encoding."""
    encoding: str
    """`e32`, `e64`, `sdwa`, `dpp`, `e64_dpp` or nothing."""
    unit: Unit
    operands: tuple[str, ...]
    modifiers: Mapping[str, str]
    run: Effect = lambda convoy: None
    reads: int = 0
    writes: int = 0
    touched: int = 0
    """What it reads or writes."""
    behind_vector_loads: int = 0
    observers: tuple[Observer, ...] = ()
