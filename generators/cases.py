"""Case N of a seed."""

from generators.policy import Profile
from kernel.targets import Target

CASE_FORMAT = 6
"""Rises whenever case N of a seed changes. Commit e1d69bd counts as 1."""


def generate(profile: Profile, seed: int, number: int, target: Target) -> str:
    """The text of the case, which depends on these arguments and on `CASE_FORMAT` alone."""
    # Imported here, so that commands which only need CASE_FORMAT do not wait for Hypothesis to load.
    from generators.examples import example
    from generators.strategies import numbered

    return example(*numbered(profile, seed, number, target))
