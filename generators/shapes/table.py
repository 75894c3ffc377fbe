"""The shapes: every kind of statement, under its name in a profile, with the chip features that it needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from generators.builder import arguments, parties, phases, results, tiles
from generators.builder.body import Body
from generators.operations import table as operations
from generators.probes import Probe
from generators.shapes import (
    accesses,
    arithmetic,
    assertions,
    atomic_table,
    atomics,
    buffers,
    calls,
    control,
    exchanges,
    expressions,
    extensions,
    floats,
    graphs,
    handoffs,
    inexact,
    lanes,
    libraries,
    limits,
    matrices,
    narrow,
    pointers,
    scheduling,
    spills,
    staging,
    vectors,
    votes,
)
from kernel.targets import Feature

_ANY_CHIP = Feature(0)
_GCN = Feature.GFX8_INSTS


@dataclass(frozen=True, slots=True)
class Shape:
    """A kind of statement."""

    write: Callable[[Body], None]
    """Adds one such statement to a function, and leaves the function valid."""
    needs: Feature = _ANY_CHIP
    """It is drawn only for a chip that has all of these."""
    allows_flushing: bool = False
    """It stays valid in a kernel that flushes denormals. The others give way to `loads` there."""


SHAPES = {
    "loads": Shape(accesses.loads),
    "stores": Shape(accesses.stores, allows_flushing=True),
    "interleaved": Shape(accesses.interleaved),
    "overwrite": Shape(accesses.overwrite),
    "relay": Shape(accesses.relay),
    "crowd": Shape(accesses.crowd),
    "sibling_indices": Shape(accesses.sibling_indices),
    "record": Shape(accesses.record),
    "block_copy": Shape(accesses.block_copy),
    "deliver": Shape(results.deliver_oldest),
    "barrier": Shape(phases.barrier),
    "exchange": Shape(exchanges.exchange),
    "handoff": Shape(exchanges.handoff),
    "double_buffer": Shape(exchanges.double_buffer),
    "leader": Shape(exchanges.leader),
    "gemm": Shape(exchanges.gemm),
    "branch": Shape(control.branch, allows_flushing=True),
    "switch": Shape(control.switch),
    "late_use": Shape(exchanges.late_use),
    "loop": Shape(control.loop, allows_flushing=True),
    "compute": Shape(arithmetic.compute),
    "pack": Shape(arithmetic.pack),
    "multiply_add": Shape(arithmetic.multiply_add),
    "choose_value": Shape(arithmetic.choose_value),
    "gather": Shape(vectors.gather),
    "scatter": Shape(vectors.scatter),
    "shuffle": Shape(vectors.shuffle),
    "dynamic_lane": Shape(vectors.dynamic_lane),
    "floating": Shape(floats.floating),
    "narrow_conversion": Shape(narrow.narrow_conversion, _GCN),
    "float_dot": Shape(narrow.float_dot, _GCN),
    "packed_atomic": Shape(atomics.packed_atomic, _GCN),
    "approximate": Shape(inexact.approximate, _GCN),
    "fast_math": Shape(inexact.fast_math, _GCN),
    "own_atomic": Shape(atomics.own_atomic),
    "combine": Shape(atomics.combine),
    "last_arrival": Shape(handoffs.last_arrival, _GCN),
    "flag_passing": Shape(handoffs.flag_passing, _GCN),
    "single_test": Shape(handoffs.single_test, _GCN),
    "lock": Shape(handoffs.lock, _GCN),
    "fenced_exchange": Shape(handoffs.fenced_exchange, _GCN),
    "pointer_phi": Shape(pointers.pointer_phi),
    "walk": Shape(pointers.walk),
    "null_check": Shape(pointers.null_check, _GCN),
    "buffer_access": Shape(buffers.buffer_access, _GCN),
    "buffer_atomic": Shape(buffers.buffer_atomic, _GCN),
    "scalar_buffer": Shape(buffers.scalar_buffer, _GCN),
    "fat_pointer": Shape(buffers.fat_pointer, _GCN),
    "call": Shape(calls.call),
    "accessor": Shape(calls.accessor),
    "lane_read": Shape(lanes.lane_read, _GCN),
    "dpp": Shape(lanes.dpp, _GCN),
    "lane_permute": Shape(lanes.lane_permute, _GCN),
    "vote": Shape(votes.vote, _GCN),
    "wave_reduce": Shape(votes.wave_reduce, _GCN),
    "whole_wave": Shape(votes.whole_wave, _GCN),
    "direct_loads": Shape(staging.direct_loads, Feature.VMEM_TO_LDS_LOAD),
    "pipeline": Shape(staging.pipeline, Feature.VMEM_TO_LDS_LOAD),
    "transposed_read": Shape(staging.transposed_read, Feature.GFX950_INSTS),
    "transposed_load": Shape(staging.transposed_load, Feature.GFX12_INSTS),
    "hints": Shape(scheduling.hints, _GCN),
    "split_barrier": Shape(scheduling.split_barrier, Feature.GFX12_INSTS),
    "wave_exchange": Shape(scheduling.wave_exchange, _GCN),
    "long_run": Shape(limits.long_run),
    "pressure": Shape(limits.pressure, _GCN),
    "matrix_product": Shape(matrices.matrix_product, _GCN),
    "expression": Shape(expressions.expression, _GCN, allows_flushing=True),
    "any_atomic": Shape(atomic_table.any_atomic, _GCN),
    "graph": Shape(graphs.graph, _GCN),
    "spills": Shape(spills.spills, _GCN),
    "clobber": Shape(spills.clobber, _GCN),
    "tiles": Shape(libraries.tiles, _GCN),
    "long_copy": Shape(libraries.long_copy, _GCN),
    "elementwise": Shape(expressions.elementwise, _GCN, allows_flushing=True),
    "extending": Shape(extensions.extending, _GCN),
    "assertion": Shape(assertions.assertion, _GCN),
    "attention": Shape(matrices.attention, _GCN),
}

# What the keys of the other tables, and of [chances], need.
OPTION_NEEDS = {
    # R600 has no flat address space, and its back end cannot select these intrinsics.
    "flat": _GCN,
    "pointer_in_memory": _GCN,
    "ptrmask": _GCN,
    "launder": _GCN,
    "launder_access": _GCN,
    # It inlines every call.
    "indirect_call": _GCN,
    "inreg": _GCN,
    "noinline": _GCN,
    # Its only float type is `float`, and it flushes the denormals that a loaded one may be.
    "half": _GCN,
    "double": _GCN,
    "loaded_float": _GCN,
    # It has no 64-bit atomics, no scratch memory, and no way to point into constant memory from outside.
    "wide_atomic": _GCN,
    "large_alloca": _GCN,
    "constant_argument": _GCN,
    "aggregate_argument": _GCN,
    "launch_sizes": _GCN,
    "branch_weights": _GCN,
    "nontemporal": _GCN,
    "tuned_kernel": _GCN,
    "target_features": _GCN,
    "flushed_denormals": _GCN,
}

# What only some compilers have. A name is a key of a profile, or one that a shape asks `pick.has` about.
PROBES: dict[str, Probe] = {
    **arguments.PROBES,
    **matrices.PROBES,
    **inexact.PROBES,
    **lanes.PROBES,
    **votes.PROBES,
    **buffers.PROBES,
    **narrow.PROBES,
    **staging.PROBES,
    **parties.PROBES,
    **tiles.PROBES,
    **scheduling.PROBES,
    **operations.PROBES,
    **atomic_table.PROBES,
}


@cache
def unavailable(features: Feature) -> frozenset[str]:
    """The keys of a profile, and the names of probes, that a chip with these features cannot have."""
    needs_by_key = {name: shape.needs for name, shape in SHAPES.items()} | OPTION_NEEDS
    keys = frozenset(name for name, needs in needs_by_key.items() if needs not in features)
    return keys | {name for name, probe in PROBES.items() if not probe.fits(features)}
