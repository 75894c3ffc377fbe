"""Where each lane of each wave stands in the dispatch. A row is one wave on one input."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.memory import Agents, Indices, Mask


class LaneIds(NamedTuple):
    """The lanes that take part in an access; every array has one entry for each."""

    items: Agents
    agents: Agents
    inputs: Indices
    groups: Indices
    """Counted through all inputs, so that each has an LDS of its own."""
    slots: Indices
    """Row * wave size + lane."""
    rows: Indices

    def take(self, which: NDArray[Any] | slice) -> "LaneIds":
        items, agents, inputs, groups, slots, rows = self
        return LaneIds(items[which], agents[which], inputs[which], groups[which], slots[which], rows[which])


class Waves(NamedTuple):
    """The waves of a dispatch, as rows of lanes."""

    size: int
    per_group: int
    rows: int
    lanes: LaneIds
    """Of every row."""
    local_ids: Indices
    """(rows, size): the work-item's place in its group."""
    launched: Mask
    """(rows, size): false past the end of a group that does not fill its last wave."""


@lru_cache(maxsize=32)
def lay_out_waves(size: int, group_size: int, group_count: int, inputs: int) -> Waves:
    """Cuts each group of each input into waves of `size` lanes."""
    per_group = -(-group_size // size)
    rows = per_group * group_count * inputs
    slots = np.arange(rows * size)
    row = slots // size
    local = slots % (per_group * size)
    group = row // per_group
    items = group % group_count * group_size + np.minimum(local, group_size - 1)
    agents = row % (per_group * group_count) + 1
    lanes = LaneIds(
        items.astype(np.uint16), agents.astype(np.uint16), group // group_count, group, slots, row
    )
    local_ids = local.reshape(rows, size)
    return Waves(size, per_group, rows, lanes, local_ids, local_ids < group_size)
