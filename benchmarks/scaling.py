"""What kernels of ten times the usual size cost the farm's own stages, which is all but the compiler."""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from checker.clock import take_seconds
from farm.campaign.planning import CampaignRequest, new_settings
from workers.batch_task import run_batch
from workers.messages import Batch
from workers.toolchain import open_toolchain


def measure(size: int, count: int) -> Counter[str]:
    """Seconds by stage, and the lines of IR."""
    with TemporaryDirectory() as scratch:
        profile = Path(scratch, "sized.toml")
        profile.write_text(f"version = 1\nsize = {size}\n")
        request = CampaignRequest(["llvm:22"], ["gfx942"], str(profile), seed=1, builds=["O2"])
        with open_toolchain(request.setup()) as toolchain:
            plan = new_settings(request, toolchain).plan
            cases = toolchain.cases_of(plan)
            run_batch(cases, Batch("warm-up", plan, count, 4))
            take_seconds()
            result = run_batch(cases, Batch("", plan, 0, count))
            lines = sum(cases.generate(number).count("\n") for number in range(count))
    verdicts = {verdict.value: number for verdict, number in result.verdicts.items()}
    print(f"size {size}: {lines / count:.0f} lines a case, {verdicts}")
    return Counter({**result.cpu_seconds, "lines": lines})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=64)
    count = parser.parse_args().cases
    usual, large = measure(1, count), measure(10, count)
    growth = large.pop("lines") / usual.pop("lines")
    for name in usual:
        print(f"  {name:10} {1000 * usual[name] / count:8.1f} ms {1000 * large[name] / count:8.1f} ms")
    del usual["compile"], large["compile"]
    ratio = large.total() / usual.total()
    print(f"{growth:.1f} times the lines cost the farm's own stages {ratio:.1f} times the time", end=": ")
    print(f"{ratio / growth * 10:.1f} for ten times the size")


if __name__ == "__main__":
    main()
