"""Data-parallel primitives: an ALU instruction takes one source from another lane."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kernel.errors import Unsupported
from kernel.targets import Feature, Target
from simulator.gcn.convoy import Array, Convoy
from simulator.gcn.dialect import Statement
from simulator.gcn.operands import Reader, Writer
from simulator.memory import Indices, Mask

_NO_LANE = -1
_ROW = 16
_REVERSED_DIFFERENCE = re.compile(r"v_subb?rev_\w*u(16|32)(_e64)?_dpp")
_REVERSED_SHIFT = re.compile(r"v_[al]sh[lr]rev_\w+_dpp")


def _within_row(lane: Indices, place: Indices | int) -> Indices:
    return np.where((place >= 0) & (place < _ROW), lane - lane % _ROW + place, _NO_LANE)


def _broadcast(lane: Indices, last: int) -> Indices:
    return np.where(lane > last, lane // (last + 1) * (last + 1) - 1, _NO_LANE)


_CONTROLS: dict[str, Callable[[Indices, int], Indices]] = {
    "row_shl": lambda lane, n: _within_row(lane, lane % _ROW + n),
    "row_shr": lambda lane, n: _within_row(lane, lane % _ROW - n),
    "row_ror": lambda lane, n: _within_row(lane, (lane - n) % _ROW),
    "row_share": _within_row,
    "row_newbcast": _within_row,
    "row_xmask": lambda lane, n: lane ^ n,
    "row_mirror": lambda lane, _: lane ^ 15,
    "row_half_mirror": lambda lane, _: lane ^ 7,
    "row_bcast": _broadcast,
    "wave_shl": lambda lane, n: np.where(lane + n < len(lane), lane + n, _NO_LANE),
    "wave_shr": lambda lane, n: np.maximum(lane - n, _NO_LANE),
    "wave_rol": lambda lane, n: (lane + n) % len(lane),
    "wave_ror": lambda lane, n: (lane - n) % len(lane),
}


@dataclass(frozen=True, slots=True)
class Pattern:
    """Which lane each lane reads under a DPP control, and which lanes write."""

    sources: Indices
    enabled: Mask
    """By the row and bank masks."""
    zero_fill: bool
    """A lane with no source reads 0; otherwise it does not write."""
    fetches_inactive: bool

    def _has_source(self, convoy: Convoy) -> Mask:
        exists: Mask = self.sources != _NO_LANE
        if convoy.active is None or self.fetches_inactive:
            return exists
        return exists & convoy.active[:, self.sources]

    def reader(self, read: Reader, read_fill: Reader) -> Reader:
        return lambda convoy: np.where(
            self._has_source(convoy), convoy.spread(read(convoy))[:, self.sources], read_fill(convoy)
        )

    def writer(self, write: Writer) -> Writer:
        def write_fewer_lanes(convoy: Convoy, value: Array) -> None:
            writing = self.enabled & (self._has_source(convoy) | self.zero_fill)
            convoy.active = convoy.spread(writing) if convoy.active is None else writing & convoy.active
            write(convoy, value)
            convoy.exec_changed()

        return write_fewer_lanes


def moved_source(name: str, target: Target) -> int:
    """Which source comes from another lane.

    The manuals say the first. By the tests on hardware in llvm/llvm-project pull request 216835, reversed
    integer subtractions swap their sources before the move, and until gfx11 so do reversed shifts.
    """
    swaps_shifts = not target.has(Feature.GFX11_INSTS)
    return int(
        bool(_REVERSED_DIFFERENCE.fullmatch(name) or (swaps_shifts and _REVERSED_SHIFT.fullmatch(name)))
    )


def pattern_of(statement: Statement, wave_size: int) -> Pattern:
    """The pattern that a statement's DPP modifiers spell."""
    lane = np.arange(wave_size)
    control = next(iter(statement.modifiers.keys() & {*_CONTROLS, "quad_perm", "dpp8"}), None)
    if control is None:
        raise Unsupported(f"the DPP control of {statement.name}")
    if control in _CONTROLS:
        sources = _CONTROLS[control](lane, int(statement.modifiers.pop(control) or 0))
    else:
        places = np.array(statement.numbers(control, 0))
        sources = lane - lane % len(places) + places[lane % len(places)]
    rows, banks = statement.number("row_mask", 0xF), statement.number("bank_mask", 0xF)
    enabled = ((rows >> (lane // _ROW)) & (banks >> (lane % _ROW // 4)) & 1) == 1
    # The assembler reads both `bound_ctrl:0` and `bound_ctrl:1` as "on".
    return Pattern(sources, enabled, statement.flag("bound_ctrl") or control == "dpp8", statement.flag("fi"))
