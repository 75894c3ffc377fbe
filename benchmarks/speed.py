"""A campaign's CPU time, triage aside, against bare llc on the same kernels, 32 to a module.

The work is fixed: llvm:22, gfx942, the default profile, the O2 build and its before build. Each batch is
judged and then compiled bare, so that a change in the machine's speed falls on both.
"""

import argparse
import re
import resource
import subprocess
from collections import Counter
from collections.abc import Sequence

from checker.clock import take_seconds
from farm.campaign.planning import CampaignRequest, new_settings
from optimizer import modules
from optimizer.builds import Build
from optimizer.conda import conda_prefix
from workers.batch_task import run_batch
from workers.messages import Batch
from workers.numbering import FULL_BLOCK, block_of
from workers.toolchain import open_toolchain

FIRST = block_of(1000).numbers.start


def joined(sources: Sequence[str]) -> str:
    """A module has one llvm.used and one list of flags. Leaving all out only makes llc's work less."""
    return re.sub(r"\n(@llvm\.(compiler\.)?used|!llvm\.module\.flags) = .*", "", modules.join(sources))


def bare_seconds(build: Build, texts: Sequence[str]) -> float:
    """A module that llc gives up on is compiled again in halves, and only what llc finishes is counted."""
    llc = conda_prefix("llvm-tools=22") / "bin" / "llc"
    module = joined([build.source(text) for text in texts])
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([llc, *build.command("-")[1:]], input=module, text=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode and texts[1:]:
        print(f"  llc failed on a module of {len(texts)}: {done.stderr[:100]!r}")
        return bare_seconds(build, texts[::2]) + bare_seconds(build, texts[1::2])
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=32)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    request = CampaignRequest(compilers=["llvm:22"], mcpus=["gfx942"], builds=["O2"], seed=arguments.seed)
    stages: Counter[str] = Counter()
    verdicts: Counter[str] = Counter()
    bare = 0.0
    with open_toolchain(request.setup()) as toolchain:
        plan = new_settings(request, toolchain).plan
        cases = toolchain.cases_of(plan)
        for first in range(FIRST, FIRST + arguments.batches * FULL_BLOCK, FULL_BLOCK):
            take_seconds()
            result = run_batch(cases, Batch("", plan, first, FULL_BLOCK))
            stages.update(result.cpu_seconds)
            verdicts.update({verdict.value: count for verdict, count in result.verdicts.items()})
            texts = [cases.generate(number) for number in range(first, first + FULL_BLOCK)]
            bare += sum(bare_seconds(build, texts) for build in cases.pair(first, 0))
    total, count = sum(stages.values()), verdicts.total()
    print(f"{count} cases: {dict(verdicts)}")
    for name, seconds in stages.most_common():
        print(f"  {name:10} {1000 * seconds / count:7.1f} ms a case {seconds / total:5.0%}")
    print(f"  {'bare llc':10} {1000 * bare / count:7.1f} ms a case")
    print(f"{count / total:.1f} cases per CPU-second, {total / bare:.2f} times bare llc")


if __name__ == "__main__":
    main()
