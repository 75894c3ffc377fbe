"""Address spaces: finds the object behind each lane's address, and checks the access."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kernel.errors import Unsupported
from simulator import rules
from simulator.memory import MAX_LOGGED_LANES, Access, Bytes, Indices, Mask, Memory
from simulator.r600.lanes import LaneIds
from simulator.r600.located import Located, violation
from simulator.r600.opcodes import EXCHANGE, Operation, Words
from simulator.races import Conflict, Races, by_group, find_races
from simulator.rules import Halt, Rule, Violation
from simulator.runs import Scramble, Suspect
from simulator.scramble import Scrambler


@dataclass(frozen=True, slots=True)
class Region:
    """One object in an address space."""

    address: int
    memory: Memory
    instances: Indices
    """Which instance of the memory each lane sees."""


@dataclass(frozen=True, slots=True)
class Space:
    """An address space: its objects, and the rule that an access outside them breaks."""

    name: str
    """Completes "outside ..."."""
    rule: Rule
    regions: Sequence[Region]
    needs_alignment: bool = False

    def split(self, addresses: Indices, size: int) -> Iterator[tuple[Region, Mask]]:
        for region in self.regions:
            inside = (addresses >= region.address) & (addresses <= region.address + region.memory.size - size)
            if np.count_nonzero(inside):
                yield region, inside

    def misses(self, addresses: Indices, size: int) -> Mask:
        outside = np.ones(len(addresses), np.bool_)
        for _, inside in self.split(addresses, size):
            outside &= ~inside
        return outside


def as_bytes(words: Words) -> Bytes:
    """The words as one row of bytes for each lane."""
    return np.ascontiguousarray(words).view(np.uint8).reshape(len(words), -1)


class Bus:
    """Carries every access of a run. `lanes` lists the lanes that take part, and `addresses` has one each."""

    def __init__(self, lanes: LaneIds, scramble: Scramble | None) -> None:
        self._lanes = lanes
        self._scrambler = Scrambler(scramble)
        self._issuers: list[Located] = []
        self._issued: Counter[int] = Counter()
        self._keys: list[int] = []
        self._logged_lanes = 0
        self.suspects: list[Suspect] = []

    def load(self, by: Located, space: Space, lanes: Indices, addresses: Indices, size: int) -> Bytes:
        data = np.zeros((len(lanes), size), np.uint8)
        found = 0
        for region, inside in space.split(addresses, size):
            access = self._access(by, region, lanes[inside], addresses[inside], size)
            data[inside] = self._read(by, region.memory, access)
            found += len(access.offsets)
        if found < len(lanes):
            stray = space.misses(addresses, size)
            if size > 1:
                # A widened load may hang over an object's end, and the bytes inside still count.
                singles = (addresses[stray, None] + np.arange(size)).ravel()
                data[stray] = self.load(by, space, lanes[stray].repeat(size), singles, 1).reshape(-1, size)
            else:
                data = self.doubt(by, self._outside(by, space, lanes, addresses, stray), data, stray)
        if space.needs_alignment and (misaligned := _misaligned(addresses, size)).any():
            data = self.doubt(by, self._misalignment(by, lanes, addresses, misaligned), data, misaligned)
        return data

    def store(self, by: Located, space: Space, lanes: Indices, addresses: Indices, data: Bytes) -> None:
        for region, inside in self._writable(by, space, lanes, addresses, data.shape[1]):
            access = self._access(by, region, lanes[inside], addresses[inside], data.shape[1])
            region.memory.store(access, data[inside])

    def store_masked(
        self, by: Located, space: Space, lanes: Indices, addresses: Indices, bits: Words, cleared: Words
    ) -> None:
        """Clears some bits of a dword and sets others.

        Only the bytes that can change count as written, so neighbours in a dword do not race.
        """
        rows, columns = np.nonzero(as_bytes(bits | cleared))
        lanes, addresses = lanes[rows], addresses[rows] + columns
        set_bits, kept_bits = as_bytes(bits)[rows, columns, None], ~as_bytes(cleared)[rows, columns, None]
        for region, inside in self._writable(by, space, lanes, addresses, 1):
            access = self._access(by, region, lanes[inside], addresses[inside], 1)
            old = region.memory.bytes.gather(access.offsets, 1)
            region.memory.store(access, (old & kept_bits[inside]) | set_bits[inside])

    def update(
        self,
        by: Located,
        space: Space,
        lanes: Indices,
        addresses: Indices,
        operation: Operation,
        operands: Sequence[Words],
    ) -> Words:
        """An atomic. Lanes that share an address take turns; each gets the value that it replaced."""
        replaced = np.zeros(len(lanes), np.uint32)
        for region, inside in self._writable(by, space, lanes, addresses, 4):
            access = self._access(by, region, lanes[inside], addresses[inside], 4)
            _, first, cell = np.unique(access.offsets, return_index=True, return_inverse=True)
            values = self._read(by, region.memory, access, logged=False).view(np.uint32)[first, 0]
            arguments = [operand[inside] for operand in operands]
            old, new = np.empty((2, len(cell)), np.uint32)
            for turn in _turns(cell):
                old[turn] = values[cell[turn]]
                new[turn] = operation.compute(old[turn], *[each[turn] for each in arguments])
                values[cell[turn]] = new[turn]
            replaced[inside] = old
            # LLVM widens a narrow atomic to a dword, so only the bytes that change count as written.
            rows, columns = np.nonzero((as_bytes(old) != as_bytes(new)) | (operation is EXCHANGE))
            if len(rows):
                written = self._access(by, region, lanes[inside][rows], addresses[inside][rows] + columns, 1)
                written.atomic = True
                region.memory.store(written, as_bytes(values[cell])[rows, columns, None])
        return replaced

    def doubt(self, by: Located, cause: Violation, data: Bytes, rows: Mask) -> Bytes:
        """Notes that some lanes read what no memory holds."""
        key = self._keys[self._next_serial(by)]
        self.suspects.append(Suspect(cause, key, np.broadcast_to(rows[:, None], data.shape)))
        return self._scrambler.apply(key, data)

    def end_phase(self, memory: Memory) -> None:
        self._report(memory, find_races(*memory.end_phase()), "wave", "no barrier between them")

    def check_between_groups(self, memory: Memory, group_size: int) -> None:
        races = find_races(memory.reads, memory.writes, by_group(group_size))
        self._report(memory, races, "group", "nothing orders two workgroups")

    def _report(self, memory: Memory, races: Races, agent: str, reason: str) -> None:
        def race(conflict: Conflict, verb: str, rule: Rule) -> Violation:
            first, second = self._issuers[conflict.access.serial], self._issuers[conflict.write.serial]
            detail = (
                f"{first} in {self._lanes.name(conflict.item)} {verb} byte {conflict.offset % memory.size} "
                f"of {memory.name}, which {second} writes in {self._lanes.name(conflict.writing_item)}: "
                f"another {agent}, and {reason}"
            )
            return violation(rule, detail, first, second)

        if races.write:
            raise Halt(race(races.write, "writes", rules.WRITE_WRITE_RACE))
        self.suspects += [
            Suspect(race(read, "reads", rules.READ_WRITE_RACE), self._keys[read.access.serial], read.affected)
            for read in races.reads
        ]

    def _next_serial(self, by: Located) -> int:
        # A corrupt read may cost a compare-and-store loop one more round. Suspects are therefore
        # counted per line, so that the second run does not corrupt some later, innocent read instead.
        self._issued[by.line] += 1
        self._keys.append((by.line << 32) | self._issued[by.line])
        self._issuers.append(by)
        return len(self._issuers) - 1

    def _access(self, by: Located, region: Region, lanes: Indices, addresses: Indices, size: int) -> Access:
        self._logged_lanes += len(lanes)
        if self._logged_lanes > MAX_LOGGED_LANES:
            raise Unsupported(f"an R600 run with more than {MAX_LOGGED_LANES:,} memory accesses")
        offsets = region.instances[lanes] * region.memory.size + (addresses - region.address)
        items, agents = self._lanes.item[lanes], self._lanes.agent[lanes]
        return Access(by.line, self._next_serial(by), offsets, size, items, agents)

    def _read(self, by: Located, memory: Memory, access: Access, *, logged: bool = True) -> Bytes:
        key, unwritten = self._keys[access.serial], memory.unwritten(access)
        if unwritten is not None:
            row, column = divmod(int(unwritten.argmax()), access.size)
            detail = (
                f"{by} in {self._lanes.name(int(access.items[row]))} reads byte "
                f"{(access.offsets[row] + column) % memory.size} of {memory.name}, which nothing has written"
            )
            cause = violation(rules.UNWRITTEN, detail, by)
            self.suspects.append(Suspect(cause, key, unwritten))
        data = memory.load(access) if logged else memory.bytes.gather(access.offsets, access.size)
        return self._scrambler.apply(key, data)

    def _writable(
        self, by: Located, space: Space, lanes: Indices, addresses: Indices, size: int
    ) -> list[tuple[Region, Mask]]:
        parts = list(space.split(addresses, size))
        if sum(np.count_nonzero(inside) for _, inside in parts) < len(lanes):
            raise Halt(self._outside(by, space, lanes, addresses, space.misses(addresses, size)))
        if space.needs_alignment and (misaligned := _misaligned(addresses, size)).any():
            raise Halt(self._misalignment(by, lanes, addresses, misaligned))
        return parts

    def _reaching(self, by: Located, lanes: Indices, addresses: Indices, rows: Mask) -> str:
        row = rows.argmax()
        return f"{by} in {self._lanes.name(int(lanes[row]))} accesses address {addresses[row]:#x}"

    def _outside(
        self, by: Located, space: Space, lanes: Indices, addresses: Indices, rows: Mask
    ) -> Violation:
        detail = f"{self._reaching(by, lanes, addresses, rows)}, outside {space.name}"
        assumed = "a global atomic takes a dword index" if by.opcode.startswith("MEM_RAT ATOMIC") else ""
        return violation(space.rule, detail, by, unverified=assumed)

    def _misalignment(self, by: Located, lanes: Indices, addresses: Indices, rows: Mask) -> Violation:
        detail = f"{self._reaching(by, lanes, addresses, rows)}, which is misaligned"
        return violation(rules.MISALIGNED, detail, by, unverified="an LDS access must be aligned to its size")


def _misaligned(addresses: Indices, size: int) -> Mask:
    """Only dwords: LLVM reads 16 bits at any address, and no source says that the hardware cannot."""
    misaligned: Mask = (addresses & (3 if size == 4 else 0)) != 0
    return misaligned


def _turns(cells: Indices) -> list[Indices]:
    """Rows in rounds, so that no round names a cell twice and each cell sees its rows in order."""
    order = np.argsort(cells, kind="stable")
    ranks = np.arange(len(cells)) - np.searchsorted(cells[order], cells[order])
    return np.split(order[np.argsort(ranks, kind="stable")], np.cumsum(np.bincount(ranks))[:-1])
