"""Every work-item of every input is one lane of the same arrays.

R600 has no scalar registers and branches only on masks, so all waves can run side by side.
"""

import numpy as np

from kernel.dispatch import Dispatch, name_work_item
from simulator.memory import Indices

WAVE_SIZE = 64


class LaneIds:
    """Where each lane stands in the dispatch."""

    def __init__(self, dispatch: Dispatch) -> None:
        self._dispatch = dispatch
        items = dispatch.group_size * dispatch.group_count
        self.count = dispatch.inputs * items
        self.all: Indices = np.arange(self.count)
        self.input, item = np.divmod(self.all, items)
        self.group, self.local = np.divmod(item, dispatch.group_size)
        self.lds_instance = self.all // dispatch.group_size
        waves_per_group = -(-dispatch.group_size // WAVE_SIZE)
        self.item = item.astype(np.uint16)
        self.agent = (self.group * waves_per_group + self.local // WAVE_SIZE + 1).astype(np.uint16)
        self.wave = self.lds_instance * waves_per_group + self.local // WAVE_SIZE
        """Unlike `agent`, distinct between inputs."""

    def name(self, lane: int) -> str:
        return name_work_item(self._dispatch, lane % (self.count // self._dispatch.inputs))
