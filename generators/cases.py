"""Case N of a campaign."""

from generators.kernels import write_file
from generators.picks import RandomPick
from generators.policy import Profile
from generators.swarm import Swarm, draw_swarm
from kernel.targets import Target

CASE_FORMAT = 2
"""Rises whenever case N of a seed changes. Commit e1d69bd counts as 1."""

INPUT_SEEDS = 1 << 16


def begin(profile: Profile, seed: int, number: int, target: Target) -> tuple[RandomPick, Swarm, int]:
    """What shrinking leaves alone (the features and the inputs' seed), and the picks for all the rest."""
    pick = RandomPick(f"{seed} {number}")
    swarm, input_seed = draw_swarm(pick, profile, target), pick.below(INPUT_SEEDS)
    pick.log.clear()
    return pick, swarm, input_seed


def generate(profile: Profile, seed: int, number: int, target: Target) -> str:
    pick, swarm, input_seed = begin(profile, seed, number, target)
    return write_file(pick, swarm, target, input_seed)
