"""Every kind of statement, under the name that profiles weight it by."""

from collections.abc import Callable

from generators.builder import phases, results
from generators.builder.body import Body
from generators.shapes import (
    accesses,
    arithmetic,
    atomics,
    calls,
    control,
    exchanges,
    floats,
    limits,
    pointers,
    vectors,
)

STATEMENTS: dict[str, Callable[[Body], None]] = {
    "loads": accesses.loads,
    "stores": accesses.stores,
    "interleaved": accesses.interleaved,
    "overwrite": accesses.overwrite,
    "relay": accesses.relay,
    "crowd": accesses.crowd,
    "sibling_indices": accesses.sibling_indices,
    "record": accesses.record,
    "block_copy": accesses.block_copy,
    "deliver": results.deliver_oldest,
    "barrier": phases.barrier,
    "exchange": exchanges.exchange,
    "handoff": exchanges.handoff,
    "double_buffer": exchanges.double_buffer,
    "leader": exchanges.leader,
    "gemm": exchanges.gemm,
    "branch": control.branch,
    "switch": control.switch,
    "late_use": exchanges.late_use,
    "loop": control.loop,
    "compute": arithmetic.compute,
    "pack": arithmetic.pack,
    "multiply_add": arithmetic.multiply_add,
    "choose_value": arithmetic.choose_value,
    "gather": vectors.gather,
    "scatter": vectors.scatter,
    "shuffle": vectors.shuffle,
    "dynamic_lane": vectors.dynamic_lane,
    "floating": floats.floating,
    "own_atomic": atomics.own_atomic,
    "combine": atomics.combine,
    "pointer_phi": pointers.pointer_phi,
    "walk": pointers.walk,
    "null_check": pointers.null_check,
    "call": calls.call,
    "accessor": calls.accessor,
    "long_run": limits.long_run,
    "pressure": limits.pressure,
}
