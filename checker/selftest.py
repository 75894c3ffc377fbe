"""Plants each fault in turn and fuzzes as a campaign does. Only the compiler knows of the fault."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from random import Random

from checker.examine import examine
from generators.cases import generate
from generators.policy import load_profile
from kernel.ir.layout import layout_of
from kernel.ir.reader import read_module
from kernel.ir.writer import write_module
from kernel.targets import GCN_FAMILIES, R600_FAMILIES
from optimizer.builds import Build, BuildTable
from optimizer.calls import Compiler
from optimizer.faults.catalogue import CORRECT_PASSES, Plant
from oracle.verdicts import Failure, Judgement, Verdict

MAX_CASES = 200


@dataclass(frozen=True, slots=True)
class Catch:
    """What the hunt for one planted fault came to."""

    cases: int
    """How many were tried, the one that showed the fault included."""
    failure: Failure | None


class Selftest:
    """Hunts for planted faults, and for false alarms."""

    def __init__(self, compiler: Compiler, seed: int) -> None:
        self._compiler, self._seed = compiler, seed
        self._table = cache(lambda target: BuildTable(compiler, target))
        self._case = cache(self._draw_case)
        self._judge = cache(self._judge_afresh)

    def hunt(self, fault: Plant, limit: int = MAX_CASES) -> Catch:
        """Tries up to `limit` cases until one shows the fault.

        LLVM has bugs of its own, so a failure counts only if the case passes without the fault.
        """
        correct = next(
            (each for each in CORRECT_PASSES if fault.in_front and each.profile == fault.profile), None
        )
        for number in range(limit):
            failures = self._judge(fault.profile, number, fault).failures
            if failures and self._judge(fault.profile, number, correct).verdict is Verdict.PASS:
                return Catch(number + 1, failures[0])
        return Catch(limit, None)

    def false_alarms(self, correct: Plant, limit: int = MAX_CASES) -> Iterator[str]:
        """A line for each case that passes with LLVM alone, but not with this pass in front."""
        for number in range(limit):
            judgement = self._judge(correct.profile, number, correct)
            if (
                judgement.verdict is not Verdict.PASS
                and self._judge(correct.profile, number, None).verdict is Verdict.PASS
                and not self._exposes_llvm(correct, number)
            ):
                yield f"{correct.name}, case {number}: {judgement.verdict}: {judgement.detail}"

    def _exposes_llvm(self, correct: Plant, number: int) -> bool:
        """Whether LLVM alone miscompiles what the pass wrote, taken as a case in its own right."""
        assert correct.in_front is not None
        text, build = self._case(correct.profile, number)
        module = read_module(text)
        correct.in_front(module, layout_of(build.target))
        return examine(write_module(module), [build]).judgement.verdict is Verdict.FINDING

    def _draw_case(self, profile: str, number: int) -> tuple[str, Build]:
        targets = R600_FAMILIES if profile == "r600" else GCN_FAMILIES
        target = targets[number % len(targets)]
        _, build = self._table(target).pair_for(Random(f"{self._seed} {number}").getrandbits(32))
        return generate(load_profile(profile), self._seed, number, target), build

    def _judge_afresh(self, profile: str, number: int, plant: Plant | None) -> Judgement:
        text, build = self._case(profile, number)
        if plant:
            build = replace(build, compiler=plant.into(self._compiler))
        return examine(text, [build]).judgement
