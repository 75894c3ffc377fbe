"""What of a build a failure needs: which flags, and which pass."""

from bisect import bisect_left
from dataclasses import replace

from optimizer.builds import Build, at_its_level
from optimizer.compile import opt_output
from optimizer.flags import OPT_IN_FRONT, one_by_one
from optimizer.passes import list_passes, with_limit
from triage.predicate import StillFails
from triage.reproducer import with_body


def with_needed_flags(predicate: StillFails, text: str, build: Build) -> Build:
    """Plain -O2 if that fails too; else the build without each flag that it can spare."""
    plain = replace(build, flags=at_its_level(build.compiler, ()))
    if build == plain or predicate.failure(text, plain):
        return plain
    for flag in one_by_one(build.flags):
        others = [each for each in one_by_one(build.flags) if each != flag]
        lighter = replace(build, flags=at_its_level(build.compiler, others))
        if predicate.failure(text, lighter):
            build = lighter
    return build


def past_opt(predicate: StillFails, text: str, build: Build) -> tuple[str, Build]:
    """Where llc miscompiles what opt puts out, that is the better case: it needs llc alone."""
    if build.runs_opt and (optimized := opt_output(build, text)):
        alone = replace(build, flags=tuple(flag for flag in build.flags if flag != OPT_IN_FRONT))
        if predicate.failure(optimized := with_body(text, optimized), alone):
            return optimized, alone
    return text, build


class Blame:
    """Finds the pass that a failing text needs: the failure comes with it and not before."""

    def __init__(self, predicate: StillFails, text: str, build: Build) -> None:
        self._predicate, self._text, self._build = predicate, text, build
        self._passes: list[str] | None = None

    def first_needed(self) -> str | None:
        """The pass with which the failure comes; None if it needs no pass that can be skipped."""
        if self._fails_at(0) or not self.passes():
            return None
        limit = bisect_left(range(len(self.passes())), True, lo=1, key=self._fails_at)
        return self.passes()[limit - 1]

    def needs(self, pass_name: str | None) -> bool:
        """Whether the failure comes with this pass or, for None, without any that can be skipped.

        Costs three compiles at most, where a search takes ten.
        """
        if pass_name is None:
            return self._fails_at(0)
        runs = [index for index, name in enumerate(self.passes()) if name == pass_name]
        return bool(runs) and not self._fails_at(runs[0]) and self._fails_at(runs[-1] + 1)

    def passes(self) -> list[str]:
        if self._passes is None:
            self._passes = list_passes(self._build, self._text)
        return self._passes

    def _fails_at(self, limit: int) -> bool:
        return self._predicate.failure(self._text, with_limit(self._build, limit)) is not None
