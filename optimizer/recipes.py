"""The named builds, and how often each is drawn."""

from collections.abc import Callable
from dataclasses import dataclass

from kernel.targets import Feature, Target
from optimizer.flags import OPT_IN_FRONT

UNMERGED_AND_IN_ORDER = (
    "-amdgpu-load-store-vectorizer=0",
    "-combiner-store-merging=0",
    "-enable-misched=0",
    "-enable-post-misched=0",
    "-amdgpu-use-aa-in-codegen=0",
)
NO_MACHINE_MERGING = "-mattr=-load-store-opt"
"""R600 has no such feature."""


def _any_chip(target: Target) -> bool:
    return True


def _gcn(target: Target) -> bool:
    return not target.is_r600


def _rdna(target: Target) -> bool:
    return target.has(Feature.WAVE32)


@dataclass(frozen=True, slots=True)
class Recipe:
    """A named build. Campaigns store the name, so its flags must keep their meaning."""

    name: str
    weight: int
    """0 for a build that runs only when it is named."""
    spellings: tuple[str, ...]
    """Its flags; where releases differ, the first spelling that the compiler knows is used."""
    fits: Callable[[Target], bool] = _gcn


# What GlobalISel does not implement goes to SelectionDAG, as in clang, and does not waste the case.
_GISEL = "-global-isel -global-isel-abort=0"
_WAVE64 = "-mattr=+wavefrontsize64"

# At least four builds in five are SelectionDAG at -O2 or -O3, since that is what people ship.
RECIPES = (
    Recipe("O2", 70, ("-O2",), _any_chip),
    # Not for R600: -O0 spills around every branch, and R600 cannot spill.
    Recipe("O0", 3, ("-O0",)),
    Recipe("O1", 3, ("-O1",), _any_chip),
    Recipe("O3", 25, ("-O3",), _any_chip),
    Recipe("opt-O3", 18, (f"-O3 {OPT_IN_FRONT}",), _any_chip),
    Recipe("gisel-O2", 10, (_GISEL,)),
    Recipe("gisel-O0", 1, (f"-O0 {_GISEL}",)),
    Recipe("gisel-O1", 1, (f"-O1 {_GISEL}",)),
    Recipe("gisel-O3", 1, (f"-O3 {_GISEL}",)),
    Recipe("gisel-opt-O3", 2, (f"-O3 {OPT_IN_FRONT} {_GISEL}",)),
    Recipe("verify", 3, ("-verify-machineinstrs",)),
    Recipe("gisel-verify", 1, (f"{_GISEL} -verify-machineinstrs",)),
    # Not -amdgpu-sched-strategy, which silently ignores a strategy that the release lacks.
    Recipe("max-ilp", 4, ("-misched=gcn-max-ilp",)),
    Recipe("max-clause", 3, ("-misched=gcn-max-memory-clause",)),
    Recipe("iterative-ilp", 1, ("-misched=gcn-iterative-ilp", "-misched=gcn-ilp")),
    Recipe("iterative-minreg", 1, ("-misched=gcn-iterative-minreg", "-misched=gcn-minreg")),
    Recipe(
        "iterative-maxocc",
        1,
        ("-misched=gcn-iterative-max-occupancy-experimental", "-misched=gcn-max-occupancy-experimental"),
    ),
    # Not -misched=si, which leaves that scheduler half set up and crashes on most kernels.
    Recipe("si-sched", 1, ("-mattr=+si-scheduler",)),
    Recipe("wave64", 14, (_WAVE64,), _rdna),
    Recipe("gisel-wave64", 2, (f"{_GISEL} {_WAVE64}",), _rdna),
    Recipe("cumode", 5, ("-mattr=+cumode",), _rdna),
    Recipe("xnack-on", 3, ("-mattr=+xnack",), lambda target: target.has(Feature.XNACK)),
    Recipe("xnack-off", 8, ("-mattr=-xnack",), lambda target: target.has(Feature.XNACK)),
    Recipe("sramecc-off", 3, ("-mattr=-sramecc",), lambda target: target.has(Feature.SRAM_ECC)),
    Recipe("true16", 4, ("-mattr=+real-true16",), lambda target: target.has(Feature.TRUE16)),
    Recipe("fake16", 3, ("-mattr=-real-true16",), lambda target: target.has(Feature.TRUE16)),
    Recipe(
        "flat-scratch",
        3,
        ("-mattr=+enable-flat-scratch",),
        lambda target: (
            target.has(Feature.FLAT_SCRATCH_INSTS) and not target.has(Feature.ARCHITECTED_FLAT_SCRATCH)
        ),
    ),
    Recipe("lds-table", 2, ("-amdgpu-lower-module-lds-strategy=table",)),
    Recipe("lds-module", 2, ("-amdgpu-lower-module-lds-strategy=module",)),
    # It refuses, by design, a variable that two kernels reach.
    Recipe("lds-kernel", 0, ("-amdgpu-lower-module-lds-strategy=kernel",)),
    Recipe("alloca-lds", 4, ("-disable-promote-alloca-to-vector",), _any_chip),
    Recipe("alloca-scratch", 4, ("-disable-promote-alloca-to-vector -disable-promote-alloca-to-lds",)),
)
