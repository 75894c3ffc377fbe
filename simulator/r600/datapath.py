"""The registers, and what clauses and stores do to them and to memory."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from simulator import rules
from simulator.memory import Indices, Mask
from simulator.r600 import opcodes
from simulator.r600.instructions import (
    BARRIER,
    MASKED_STORE,
    REGISTERS,
    Alu,
    AluClause,
    FetchClause,
    Group,
    Operand,
    OperandPlace,
    Store,
)
from simulator.r600.lanes import LaneIds
from simulator.r600.launch import Launched
from simulator.r600.located import Located, violation
from simulator.r600.opcodes import Words
from simulator.r600.spaces import Bus, as_bytes
from simulator.rules import Halt, Violation
from simulator.runs import Trace

# Not zero, which would let code that forgets to set a register pass by luck.
_JUNK = 0xBAD0C0DE
_SIGN = np.uint32(0x80000000)


class Selection:
    """The lanes that an instruction runs on."""

    __slots__ = ("is_all", "lanes", "mask")

    def __init__(self, mask: Mask) -> None:
        self.mask = mask
        self.lanes: Indices = np.flatnonzero(mask)
        self.is_all = len(self.lanes) == len(mask)


class Datapath:
    """The registers, and the running of ALU instructions, fetches and stores on them.

    No array of words is ever changed in place, so registers may share one.
    """

    def __init__(self, launched: Launched, lanes: LaneIds, bus: Bus, trace: Trace | None) -> None:
        self._launched = launched
        self._lanes = lanes
        self._bus = bus
        self._trace = trace
        self._uniforms: dict[int, Words] = {}
        junk = self._uniform(_JUNK)
        self._registers = [launched.registers.get(index, junk) for index in range(4 * REGISTERS)]
        self._previous: dict[int, Words] = {}
        self._queue: deque[Words] = deque()
        self._address = junk.view(np.int32)
        self._predicate = np.ones(lanes.count, np.bool_)

    def run_alu(self, clause: AluClause, active: Selection) -> Mask:
        """Runs an ALU clause.

        Gives the lanes that are active afterwards: a new mask takes effect when its clause ends.
        """
        staying = active.mask
        selections: dict[bool | None, Selection] = {None: active}
        for group in clause.groups:
            results = []
            for member in group.members:
                wanted = member.form.predicate
                if wanted is not None and wanted not in selections:
                    selections[wanted] = Selection(active.mask & (self._predicate == wanted))
                selection = selections[wanted]
                results.append((member, selection, self._compute(member, group, clause, selection)))
            self._previous = {}
            for member, selection, result in results:
                form = member.form
                if form.pushes:
                    self._queue.append(result)
                if form.sets_mask:
                    staying = staying & ~(selection.mask & (result == 0))
                if form.sets_predicate:
                    self._predicate = np.where(selection.mask, result != 0, self._predicate)
                    selections = {None: active}
                if form.destination:
                    self._previous[member.slot] = result
                    self._write_result(member, form.destination, selection, result)
                if self._trace:
                    self.tell(member, selection, [] if member.opcode == BARRIER else [result])
        return staying

    def run_fetches(self, clause: FetchClause, active: Selection) -> None:
        for fetch in clause.fetches:
            addresses = (self._registers[fetch.address][active.lanes] + fetch.offset % 2**32).astype(np.int64)
            space = self._launched.resources[fetch.resource]
            data = self._bus.load(fetch, space, active.lanes, addresses, fetch.size)
            for index, column in zip(fetch.destination, data.view(f"<u{min(fetch.size, 4)}").T, strict=True):
                self._registers[index] = _placed(column, active, self._registers[index])
            self.tell(fetch, active, [self._registers[index] for index in fetch.destination])

    def run_store(self, store: Store, active: Selection) -> None:
        addresses = 4 * self._registers[store.address][active.lanes].astype(np.int64)
        data = [self._registers[index][active.lanes] for index in store.data]
        where = store, self._launched.buffers, active.lanes, addresses
        if store.opcode == MASKED_STORE:
            self._bus.store_masked(*where, *data)
        elif store.opcode in opcodes.GLOBAL_ATOMICS:
            self._bus.update(*where, opcodes.GLOBAL_ATOMICS[store.opcode], data)
        else:
            self._bus.store(*where, as_bytes(np.stack(data, axis=1)))
        self.tell(store, active, [self._registers[index] for index in store.data])

    def tell(self, instruction: Located, selection: Selection, values: Sequence[Words]) -> None:
        if self._trace and selection.mask[self._trace.item]:
            item = self._trace.item
            self._trace.emit(instruction.line, " ".join(f"{words[item]:#010x}" for words in values))

    def _compute(self, member: Alu, group: Group, clause: AluClause, selection: Selection) -> Words:
        values = []
        for source in member.form.sources:
            value = self._read(member, source, group, clause, selection)
            if source.absolute:
                value = value & ~_SIGN
            values.append(value ^ _SIGN if source.negated else value)
        if operation := opcodes.ALU.get(member.opcode) or opcodes.PREDICATE_TESTS.get(member.opcode):
            return operation.compute(*values)
        if member.opcode == BARRIER or not len(selection.lanes):
            return self._uniform(_JUNK)
        return self._access_lds(member, selection, values)

    def _read(self, by: Alu, source: Operand, group: Group, clause: AluClause, selection: Selection) -> Words:
        match source.place:
            case OperandPlace.REGISTER:
                return self._registers[source.index]
            case OperandPlace.PREVIOUS:
                return self._previous[source.index]
            case OperandPlace.LITERAL:
                return self._uniform(group.literals[source.index])
            case OperandPlace.INLINE:
                return self._uniform(source.index)
            case OperandPlace.QUEUE:
                return self._queue.popleft()
            case OperandPlace.INDEXED:
                return self._read_indexed(by, source.index, selection)
        dword = clause.banks[source.place is OperandPlace.BANK1][source.index]
        if dword < len(self._launched.constants):
            return np.take(self._launched.constants[dword], self._lanes.input)
        detail = f"{by} reads byte {4 * dword} of constant buffer 0, past the arguments"
        cause = violation(rules.OUTSIDE_ARGUMENTS, detail, by)
        return self._doubted(by, cause, self._uniform(_JUNK), selection.mask)

    def _access_lds(self, member: Alu, selection: Selection, values: list[Words]) -> Words:
        """Gives what was read, or else what was written."""
        address, *operands = (value[selection.lanes] for value in values)
        where = member, self._launched.lds, selection.lanes, address.astype(np.int64)
        if size := opcodes.LDS_WRITE_SIZES.get(member.opcode):
            self._bus.store(*where, as_bytes(operands[0])[:, :size])
            return values[1]
        if member.opcode in opcodes.LDS_READS:
            element = opcodes.LDS_READS[member.opcode]
            found = self._bus.load(*where, element.itemsize).view(element)[:, 0]
        else:
            found = self._bus.update(*where, opcodes.LDS_ATOMICS[member.opcode], operands)
        return _placed(found, selection, self._uniform(_JUNK))

    def _write_result(self, member: Alu, destination: Operand, selection: Selection, result: Words) -> None:
        if destination.place is OperandPlace.ADDRESS:
            self._address = np.where(selection.mask, result.view(np.int32), self._address)
        elif member.form.masked or destination.place is OperandPlace.PREDICATE:
            return
        elif destination.place is OperandPlace.REGISTER:
            old = self._registers[destination.index]
            new = result if selection.is_all else np.where(selection.mask, result, old)
            self._registers[destination.index] = new
        else:
            indices, stray = self._indices(destination.index, selection)
            if stray.any():
                raise Halt(self._stray_index(member, indices, stray))
            for index in np.unique(indices[selection.lanes]).tolist():
                chosen = selection.mask & (indices == index)
                self._registers[index] = np.where(chosen, result, self._registers[index])

    def _read_indexed(self, by: Alu, base: int, selection: Selection) -> Words:
        indices, stray = self._indices(base, selection)
        value = self._uniform(_JUNK)
        for index in np.unique(indices[selection.mask & ~stray]).tolist():
            value = np.where(indices == index, self._registers[index], value)
        return (
            self._doubted(by, self._stray_index(by, indices, stray), value, stray) if stray.any() else value
        )

    def _indices(self, base: int, selection: Selection) -> tuple[Indices, Mask]:
        indices = base + 4 * self._address.astype(np.int64)
        return indices, selection.mask & ((indices < 0) | (indices >= len(self._registers)))

    def _stray_index(self, by: Alu, indices: Indices, stray: Mask) -> Violation:
        lane = int(stray.argmax())
        detail = f"{by} in {self._lanes.name(lane)} indexes register {indices[lane] // 4} of {REGISTERS}"
        return violation(rules.OUTSIDE_REGISTERS, detail, by)

    def _doubted(self, by: Alu, cause: Violation, value: Words, lanes: Mask) -> Words:
        return self._bus.doubt(by, cause, as_bytes(value), lanes).view(np.uint32)[:, 0]

    def _uniform(self, bits: int) -> Words:
        words = self._uniforms.get(bits)
        if words is None:
            words = self._uniforms[bits] = np.full(self._lanes.count, bits, np.uint32)
        return words


def _placed(values: opcodes.Array, selection: Selection, others: Words) -> Words:
    """One value per selected lane, extended to a word as its type says."""
    words = others.copy()
    words[selection.lanes] = values
    return words
