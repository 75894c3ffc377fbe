"""`ldsfarm generate`: write cases as files."""

from pathlib import Path
from typing import Annotated

import typer

from farm import options


def generate(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write to.")],
    seed: options.Seed = 0,
    cases: Annotated[int, typer.Option(metavar="N", min=1, help="How many.")] = 10,
    profile: options.ProfileName = None,
    mcpu: options.Mcpus = None,
    as_json: options.AsJson = False,
) -> None:
    """Write the first cases of a seed as .ll files, the same that `run` would judge."""
    from farm.campaign.planning import DEFAULT_PROFILE, wanted_targets
    from generators import cases as generator
    from generators.policy import load_profile
    from kernel.errors import UsageError
    from kernel.targets import target_named
    from workers.numbering import block_of

    policy = load_profile(profile or DEFAULT_PROFILE)
    targets = [target.name for target in wanted_targets(mcpu or [], policy)]
    if out.exists() and not out.is_dir():
        raise UsageError(f"{out} is a file; give --out a folder")
    out.mkdir(parents=True, exist_ok=True)
    paths = []
    for number in range(cases):
        text = generator.generate(policy, seed or 0, number, target_named(block_of(number).target(targets)))
        paths.append(out / f"case-{number:06}.ll")
        paths[-1].write_text(text, encoding="utf-8")
    if as_json:
        options.print_json([str(path) for path in paths])
    else:
        print(f"Wrote {cases} case{'s' * (cases != 1)} to {out}.")
