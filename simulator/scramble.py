"""Corrupts the bytes of suspect reads, to learn whether a kernel's result depends on them.

This tracks taint exactly to the bit through any instruction: a result that changes is proof, where
rules for propagating taint would have to guess at masks, permutes and selects.
"""

import numpy as np

from simulator.memory import Bytes, Mask
from simulator.runs import Scramble

PATTERNS = range(4)


class Scrambler:
    """Carries out a `Scramble` on the reads of one run."""

    def __init__(self, scramble: Scramble | None) -> None:
        self._pattern = scramble.pattern if scramble else 0
        self._affected: dict[int, Mask] = {}
        for suspect in scramble.suspects if scramble else ():
            self._affected[suspect.serial] = self._affected.get(suspect.serial, False) | suspect.affected

    def apply(self, serial: int, data: Bytes) -> Bytes:
        affected = self._affected.get(serial)
        # Once corrupt bytes have changed the path, a serial may belong to a different access.
        if affected is None or affected.shape != data.shape:
            return data
        if self._pattern == 0:
            noise = ~data
        elif self._pattern == 1:
            noise = np.zeros_like(data)
        else:
            noise = np.random.default_rng((self._pattern, serial)).integers(0, 256, data.shape, np.uint8)
        return np.where(affected, noise, data)
