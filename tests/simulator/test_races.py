"""The race finder against a model that compares every pair of bytes."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator.memory import Access
from simulator.races import find_races

LANE = st.tuples(st.integers(0, 12), st.integers(1, 3), st.integers(0, 1))
ACCESSES = st.lists(
    st.tuples(st.sampled_from([1, 2, 4]), st.lists(LANE, min_size=1, max_size=3), st.booleans()), max_size=4
)


def access(size, lanes, atomic):
    offsets, agents, values = (np.array(column) for column in zip(*lanes, strict=True))
    agents, data = agents.astype(np.uint16), values.astype(np.uint8)[:, None].repeat(size, 1)
    return Access(0, 0, offsets, size, agents, agents, atomic, data)


def each_byte(drawn):
    size, lanes, atomic = drawn
    return [
        (at + step, agent, "atomic" if atomic else value)
        for at, agent, value in lanes
        for step in range(size)
    ]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(ACCESSES, ACCESSES)
def test_races_are_those_of_the_model(reads, writes):
    written = [byte for write in writes for byte in each_byte(write)]
    racy_reads = [
        any(at == there and agent != other for at, agent, _ in each_byte(read) for there, other, _ in written)
        for read in reads
    ]
    by_byte = [[byte for byte in written if byte[0] == at] for at in range(16)]
    clash = any(
        len({byte[1] for byte in same}) > 1 and len({byte[2] for byte in same}) > 1 for same in by_byte
    )
    accesses = [access(*read) for read in reads]
    races = find_races(accesses, [access(*write) for write in writes])
    assert [any(conflict.access is read for conflict in races.reads) for read in accesses] == racy_reads
    assert (races.write is not None) == clash
