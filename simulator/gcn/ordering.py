"""Judges the order of memory accesses: between waves, across barriers, and against scalar loads."""

from collections.abc import Sequence

import numpy as np

from simulator.gcn import faults
from simulator.gcn.convoy import Convoy
from simulator.gcn.faults import Fault, Rule
from simulator.gcn.traffic import Traffic
from simulator.gcn.waits import Queue, Touch
from simulator.memory import Access, Memory
from simulator.races import Conflict, Races, by_group, find_races


class Ordering:
    """A phase is what runs between two barriers. What is in flight at its end belongs to the next too."""

    def __init__(self, memories: list[Memory], traffic: Traffic, stores_wait_for_barrier: bool) -> None:
        self._memories = memories
        self._traffic = traffic
        # Waves on one compute unit share a cache, so only in WGP mode must vector stores land first.
        self._store_queues = (Queue.DS, Queue.STORE) if stores_wait_for_barrier else (Queue.DS,)
        self._late_stores: list[tuple[Memory, Access]] = []
        self._late_loads: list[tuple[Touch, Convoy]] = []

    def end_phase(self, convoys: Sequence[Convoy]) -> None:
        for memory in self._memories:
            reads, writes = memory.end_phase()
            if not (writes or self._late_stores):
                continue
            self._report(memory, find_races(reads, writes), "with no barrier between")
            late = [store for owner, store in self._late_stores if owner is memory]
            for conflict in find_races(reads, late).reads if reads else ():
                message = "is still in flight at the barrier when {0} " + self._reading(memory, conflict)
                self._suspect(conflict, faults.STORE_IN_FLIGHT, "{1} " + message)
            for touch, convoy in self._late_loads:
                for conflict in find_races([touch.access], writes).reads if touch.memory is memory else ():
                    if np.isin(touch.rows[conflict.affected.any(axis=1)], convoy.rows).any():
                        message = "{0} is still in flight at the barrier when {1} overwrites its bytes"
                        self._suspect(conflict, faults.SCALAR_LOAD_IN_FLIGHT, message)
        waiting = [(convoy, convoy.at_signal or convoy.waits) for convoy in convoys if not convoy.ended]
        self._late_stores = [
            (touch.memory, _share(touch, convoy))
            for convoy, waits in waiting
            for touch in waits.touches(*self._store_queues)
        ]
        self._late_loads = [
            (touch, convoy) for convoy, waits in waiting for touch in waits.touches(Queue.SCALAR)
        ]

    def end_dispatch(self, buffers: list[Memory], group_size: int) -> None:
        for memory in buffers:
            races = find_races(memory.reads, memory.writes, by_group(group_size))
            self._report(memory, races, "in another workgroup")

    def _report(self, memory: Memory, races: Races, circumstance: str) -> None:
        for conflict in races.reads:
            message = f"{{0}} {self._reading(memory, conflict)}, which {{1}} in "
            message += f"{self._traffic.work_item(conflict.writing_item)} stores {circumstance}"
            self._suspect(conflict, faults.READ_WRITE_RACE, message)
        if races.write is not None:
            clash = races.write
            first, second = map(self._traffic.work_item, (clash.item, clash.writing_item))
            message = f"{{0}} in {first} and {{1}} in {second} store different values to "
            message += f"byte {clash.offset % memory.size} of {memory.name} {circumstance}"
            raise Fault(faults.WRITE_WRITE_RACE, message, clash.access.line, clash.write.line)

    def _reading(self, memory: Memory, conflict: Conflict) -> str:
        reader = self._traffic.work_item(conflict.item)
        return f"in {reader} reads byte {conflict.offset % memory.size} of {memory.name}"

    def _suspect(self, conflict: Conflict, rule: Rule, message: str) -> None:
        self._traffic.suspect(conflict.access, conflict.affected, rule, message, conflict.write.line)


def _share(touch: Touch, convoy: Convoy) -> Access:
    """Rows that left the convoy after the store may have waited for it since."""
    store, mine = touch.access, np.isin(touch.rows, convoy.rows)
    if mine.all():
        return store
    assert store.data is not None
    lanes = (store.offsets[mine], store.size, store.items[mine], store.agents[mine])
    return Access(store.line, store.serial, *lanes, store.atomic, store.data[mine])


def check_store_against_scalar_loads(convoy: Convoy) -> None:
    """Scalar loads take another path to memory than stores, so a later store can overtake one."""
    traffic = convoy.env.traffic
    for pending in convoy.waits.touches(Queue.SCALAR):
        for store in (touch.access for touch in traffic.touches if touch.memory is pending.memory):
            load = pending.access
            affected = np.isin(load.byte_offsets(), store.byte_offsets())
            if affected.any():
                message = "{0} is still in flight when {1} overwrites its bytes"
                traffic.suspect(load, affected, faults.SCALAR_LOAD_IN_FLIGHT, message, store.line)


def check_scalar_load_against_stores(traffic: Traffic) -> None:
    for touch in traffic.touches:
        memory, load = touch.memory, touch.access
        if memory.writes:
            affected = traffic.stored_bytes(memory).gather(load.offsets, load.size)
            if affected.any():
                stored = memory.last_store(int(load.byte_offsets()[affected][0]))
                assert stored is not None
                message = "{0} reads through the scalar cache what {1} stored"
                traffic.suspect(load, affected, faults.STALE_SCALAR_CACHE, message, stored[0].line)
