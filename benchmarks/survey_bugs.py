"""Which compilers and chips have each bug, as the rows of docs/bugs.md.

python -m benchmarks.survey_bugs FILE...

Each file must have its entry in the catalogue, and be for a GCN chip.
"""

import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from itertools import chain, groupby
from pathlib import Path

from checker.examine import examine
from generators.policy import load_profile
from kernel.case import Case, read_case
from kernel.errors import UsageError
from kernel.targets import target_named
from optimizer.builds import pair_for_flags
from optimizer.compilers import Compiler, open_compiler
from optimizer.flags import OPT_IN_FRONT
from oracle.signatures import is_compilers_own
from oracle.verdicts import Failure
from triage.known.catalogue import KnownBug, catalogue
from triage.known.matching import fails_as
from triage.reproducer import judgement_for

RELEASES = range(15, 23)
TRITON, IREE = "triton:3.9.0", "iree:3.14.0"
_IN_MAIN = {IREE: "**yes**", TRITON: "Triton only"}
SHIPPED = load_profile("customers").targets


class Survey:
    """One file, judged on the compilers."""

    def __init__(self, case: Case, known: KnownBug, compilers: dict[str, Compiler]) -> None:
        self.case, self.known, self.compilers = case, known, compilers
        self.chip, self.flags = case.launch.mcpu or "", case.launch.flags or ()

    def failures(self, compiler: str, chip: str, flags: Sequence[str]) -> list[Failure]:
        """Those of the build under test that have a form of this bug."""
        try:
            builds = pair_for_flags(self.compilers[compiler], target_named(chip), list(flags))
        except UsageError:
            return []
        judgement = judgement_for(self.case.text, examine(self.case.text, builds[-1:]))
        return [f for f in judgement.failures if any(fails_as(shape, f) for shape in self.known.shapes)]

    def releases(self) -> str:
        bad = [major for major in RELEASES if self.failures(f"llvm:{major}", self.chip, self.flags)]
        runs = [[major for _, major in run] for _, run in groupby(enumerate(bad), lambda at: at[1] - at[0])]
        spans = (f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
        return ", ".join(spans) or "none"

    def main_and_chips(self) -> tuple[str, str]:
        """Whether main has it, and the shipped chips on which the newest compiler with it needs no flag."""
        for compiler in (IREE, TRITON, "llvm:22"):
            by_chip = {chip: self.failures(compiler, chip, ["-O3"]) for chip in SHIPPED}
            failures = [*self.failures(compiler, self.chip, self.flags), *chain(*by_chip.values())]
            if failures:
                break
        if compiler in _IN_MAIN:
            only_crashes = all(is_compilers_own(each.kind, each.rule) for each in failures)
            answer = _IN_MAIN[compiler] + ", as a crash" * only_crashes
        else:
            # The wheels have no opt.
            answer = "not tried" if OPT_IN_FRONT in self.flags else "no"
        chips = [chip for chip in SHIPPED if by_chip[chip]]
        return answer, "all six" if len(chips) == len(SHIPPED) else ", ".join(chips) or "no"


def row_for(path: Path, compilers: dict[str, Compiler]) -> str:
    case = read_case(path.read_text())
    known = next(bug for name, bug in catalogue().items() if path.stem in (name, *bug.more_files))
    survey, blamed = Survey(case, known, compilers), case.header.get("pass", "none")
    report = re.search(r"https://\S+/(\d+)", case.header["source"])
    cells = (
        f"[{path.stem}](../tests/cases/{path.parent.name}/{path.name})",
        survey.chip + f", `{' '.join(survey.flags)}`" * bool(survey.flags),
        *survey.main_and_chips(),
        survey.releases(),
        blamed if blamed == "none" else f"`{blamed}`",
        case.header["what"].replace("|", r"\|"),
        f"[{report[1]}]({report[0]})" if report else "new",
    )
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    with ExitStack() as stack:
        names = (TRITON, IREE, *(f"llvm:{major}" for major in RELEASES))
        opened = {name: stack.enter_context(closing(open_compiler(name))) for name in names}
        for word in sys.argv[1:]:
            print(row_for(Path(word), opened), flush=True)
