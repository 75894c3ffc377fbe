"""Takes addresses to bytes: global objects, LDS, private memory, and the flat space over all three."""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from simulator import rules
from simulator.gcn.waves import LaneIds, Waves
from simulator.memory import Indices, Mask, Memory
from simulator.rules import Rule

# Their low 16 bits are zero, because LLVM 15 reads only the upper half from a hardware register.
SHARED_APERTURE = 0x1_0000
PRIVATE_APERTURE = 0x2_0000

SCRATCH_BASE = 0x7200_FFFF_0000
SCRATCH_PER_WAVE = 0x1_0000
"""Only to tell the waves' bases apart: each lane's bytes are kept on their own."""
SCRATCH_DESCRIPTOR = (SCRATCH_BASE & 0xFFFF_FFFF, (SCRATCH_BASE >> 32) | (1 << 31), 0xFFFF_FFFF, 0x00EA_4FAC)

JUNK_BYTE = 0xCD
_LDS_ADDRESS_BITS = 16
_NEAR_MISS = 1 << 27


class Piece(Struct, gc=False):
    """Some lanes' share of an access: `size` bytes from its byte `start`."""

    who: LaneIds
    start: int
    size: int
    memory: Memory | None
    offsets: Indices
    rule: Rule = rules.OUTSIDE_BUFFER
    message: str = ""
    """Without a memory: how the access breaks `rule`."""


Route = Callable[[LaneIds, Indices, int], list[Piece]]


class Region(NamedTuple):
    """An object in global memory, and the address at which it starts."""

    base: int
    memory: Memory
    """Shared if it is writable. It has one instance, or one for each input."""


def refused(who: LaneIds, size: int, rule: Rule, message: str, start: int = 0) -> Piece:
    """A piece that reaches no memory, because its lanes break the rule."""
    return Piece(who, start, size, None, who.slots, rule, message)


def guarded(route: Route, breaks: Mask, rule: Rule, message: Callable[[int], str]) -> Route:
    """`route` for all lanes but those that break a rule. `message` words it for the first of them.

    `breaks` is per lane of the whole access, so guards do not nest: a lane set that one has narrowed
    would not fit the next.
    """
    if not np.count_nonzero(breaks):
        return route

    def narrowed(who: LaneIds, addresses: Indices, size: int) -> list[Piece]:
        breakers = who.take(breaks)
        broken = route(breakers, addresses[breaks], size)
        # A wild address breaks finer rules by chance, and would pass for a bug in how addresses are formed.
        if any(piece.memory is not None for piece in broken):
            broken = [refused(breakers, size, rule, message(int(breaks.argmax())))]
        return broken if breaks.all() else [*broken, *route(who.take(~breaks), addresses[~breaks], size)]

    return narrowed


class Spaces:
    """The address spaces of one dispatch, which route each lane's address to a memory."""

    def __init__(self, regions: list[Region], lds: Memory, private_size: int, waves: Waves) -> None:
        self.regions = sorted(regions, key=lambda region: region.base)
        # An address belongs to the nearest object, so that a near miss is reported against that one.
        self._borders = [
            (below.base + below.memory.size + above.base) // 2
            for below, above in zip(self.regions, self.regions[1:], strict=False)
        ]
        self.lds = lds
        self._starts: dict[Memory, tuple[Indices, Indices]] = {}
        self.private_size = private_size
        self._private = Memory.blank("private memory", 0, waves.rows * waves.size, shared=False)
        self._waves = waves

    def _placed(self, memory: Memory, instances: Indices, offsets: Indices) -> Indices:
        # The same lanes make many accesses in a row.
        known = self._starts.get(memory)
        if known is None or known[0] is not instances:
            known = self._starts[memory] = instances, instances * memory.size
        return offsets + known[1]

    def in_global(self, who: LaneIds, addresses: Indices, size: int) -> list[Piece]:
        base, memory = self.regions[bisect_right(self._borders, addresses.item(0))]
        offsets = addresses - base
        if _fit(offsets, size, memory.size):
            return [
                Piece(
                    who,
                    0,
                    size,
                    memory,
                    self._placed(memory, who.inputs, offsets) if memory.has_instances else offsets,
                )
            ]
        pieces = []
        nearest = np.searchsorted(self._borders, addresses, "right")
        for place in np.unique(nearest):
            base, memory = self.regions[place]
            some = who.take(nearest == place)
            offsets = addresses[nearest == place] - base
            if np.abs(offsets).min() > _NEAR_MISS:
                message = f"uses the address {(offsets.item(0) + base) % (1 << 64):#x}, which is in no buffer"
                pieces.append(refused(some, size, rules.OUTSIDE_BUFFER, message))
                continue
            instances = some.inputs * memory.has_instances
            pieces += _clipped(some, offsets, size, memory, instances, memory.size, rules.OUTSIDE_BUFFER)
        return pieces

    def in_lds(self, who: LaneIds, addresses: Indices, size: int) -> list[Piece]:
        lds = self.lds
        if _fit(addresses, size, lds.size):
            return [Piece(who, 0, size, lds, self._placed(lds, who.groups, addresses))]
        fits_if_truncated = _fit(addresses % (1 << _LDS_ADDRESS_BITS), size, lds.size)
        rule = rules.HIGH_LDS_BITS if fits_if_truncated else rules.OUTSIDE_LDS
        return _clipped(who, addresses, size, lds, who.groups, lds.size, rule)

    def in_private(self, who: LaneIds, addresses: Indices, size: int) -> list[Piece]:
        if not _fit(addresses, size, self._private.size):
            # Stacks are often declared far larger than they are used, so bytes come on demand.
            needed = int(addresses.max(initial=0, where=addresses < self.private_size)) + size
            if self._private.size < min(needed, self.private_size):
                slots = self._waves.rows * self._waves.size
                self._private = self._private.grown(
                    min(2 * needed + 256, self.private_size), slots, JUNK_BYTE
                )
        private = self._private
        if _fit(addresses, size, private.size):
            return [Piece(who, 0, size, private, self._placed(private, who.slots, addresses))]
        return _clipped(who, addresses, size, private, who.slots, self.private_size, rules.OUTSIDE_SCRATCH)


def _fit(offsets: Indices, size: int, limit: int) -> bool:
    # Read as unsigned, a negative offset is the largest.
    return 0 <= offsets.item(offsets.view(np.uint64).argmax()) <= limit - size


def _clipped(
    who: LaneIds, offsets: Indices, size: int, memory: Memory, instances: Indices, limit: int, rule: Rule
) -> list[Piece]:
    """Splits an access that leaves its object, by lane and then by byte."""
    whole = (offsets >= 0) & (offsets <= limit - size)
    places = offsets + instances * memory.size
    pieces = [Piece(who.take(whole), 0, size, memory, places[whole])] if whole.any() else []
    for byte in range(size):
        inside = ~whole & (offsets + byte >= 0) & (offsets + byte < limit)
        outside = ~whole & ~inside
        if inside.any():
            pieces.append(Piece(who.take(inside), byte, 1, memory, places[inside] + byte))
        if outside.any():
            message = f"reaches byte {offsets[outside][0] + byte} of {memory.name}, which has {limit} bytes"
            pieces.append(refused(who.take(outside), 1, rule, message, byte))
    return pieces
