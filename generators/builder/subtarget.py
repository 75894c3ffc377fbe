"""The `target-features` that front ends set, which every function of a file must share."""

from generators.picks import Pick
from kernel.targets import Feature, Target

WAVE64 = "+wavefrontsize64"

# For each: what the chip must have, and the share of such files that set it.
_FEATURES = {
    WAVE64: (Feature.WAVE32, 0.6),
    "+cumode": (Feature.WAVE32, 0.3),
    "-real-true16": (Feature.TRUE16, 0.3),
    "-packed-fp32-ops": (Feature.GFX90A_INSTS, 0.3),
    "+enable-flat-scratch": (Feature.FLAT_SCRATCH_INSTS, 0.4),
    "+precise-memory": (Feature.GFX9_INSTS, 0.1),
}


def pick_features(pick: Pick, target: Target) -> list[str]:
    return [
        name
        for name, (needs, share) in _FEATURES.items()
        if target.has(needs) and pick.fraction() >= 1 - share
    ]
