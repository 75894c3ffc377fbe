"""The two ways in which a failure may be let through: a waiver, and a baseline that fails it alike."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from difflib import get_close_matches

from checker.examine import examine
from checker.same_failure import fails_alike
from farm.gate.decision import Decision, Excuse
from farm.gate.waivers import Waiver
from farm.store.writing import finding_id
from kernel.errors import UsageError
from optimizer.builds import Build
from optimizer.compilers import Compiler, open_compiler
from oracle.signatures import is_catch_all
from oracle.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class Hit:
    """A text that failed, and its builds."""

    text: str
    builds: Sequence[Build]
    builds_on: Callable[[Compiler], Sequence[Build]]
    """The same builds of another compiler. Raises UsageError if it lacks them."""

    def is_shared_by(self, other: Compiler) -> bool:
        """Whether the other compiler fails the same way.

        Each build that does not pass must fail alike there, and one must fail.
        """
        try:
            pairs = list(zip(self.builds, self.builds_on(other), strict=True))
        except UsageError:
            return False
        seen = [(build, examine(self.text, [build]), theirs) for build, theirs in pairs]
        failing = [each for each in seen if each[1].judgement.verdict is not Verdict.PASS]
        return bool(failing) and all(fails_alike(self.text, *each) for each in failing)


class Excuses:
    """Holds the waivers and the compilers to compare with, and counts what each let through."""

    def __init__(self, waivers: Mapping[str, Waiver], baseline: str | None, stack: ExitStack) -> None:
        self._waivers, self._stack = waivers, stack
        self._opened: dict[str, Compiler] = {}
        self._granted: Counter[tuple[str | None, Waiver | None]] = Counter()
        self.valid = {finding: waiver for finding, waiver in waivers.items() if not waiver.expired}
        self.baseline = None if baseline is None else self.open(baseline)
        for waiver in self.valid.values():
            self.known_on(waiver)

    def open(self, spec: str) -> Compiler:
        if spec not in self._opened:
            self._opened[spec] = self._stack.enter_context(closing(open_compiler(spec)))
        return self._opened[spec]

    def recheck(self) -> None:
        for compiler in self._opened.values():
            compiler.recheck()

    def known_on(self, waiver: Waiver) -> Compiler | None:
        try:
            return self.open(waiver.compiler) if waiver.compiler else None
        except UsageError as error:
            raise UsageError(f"in the waiver of {waiver.finding}: {error}") from None

    def waiver_for(self, signature: str) -> Waiver | None:
        """The valid waiver that may excuse hits of this signature, if any.

        A catch-all signature shows no hit to be the waived bug, so only a compiler that has it can.
        """
        waiver = self.valid.get(finding_id(signature))
        return waiver if waiver and (waiver.compiler or not is_catch_all(signature)) else None

    def grant(self, finding: str | None, waiver: Waiver | None, hits: int) -> None:
        """Counts hits of a finding as excused: by the waiver, or without one by the baseline."""
        if hits:
            self._granted[finding, waiver] += hits

    def why_not(self, signature: str) -> str:
        """Why nothing excused some hits of a finding, as clauses to append to its check."""
        causes = []
        waiver = self._waivers.get(finding_id(signature))
        if waiver and waiver.expired:
            causes.append(f"its waiver expired on {waiver.expires}")
        elif waiver and waiver.compiler:
            causes.append(f"it is waived, but {waiver.compiler} does not fail in the same way: a new bug?")
        elif waiver and is_catch_all(signature):
            causes.append("many bugs have this signature, so its waiver must name a `compiler` with the bug")
        if self.baseline:
            causes.append("the baseline does not fail in the same way")
        return "".join(f"; {cause}" for cause in causes)

    def account(self, seen: set[str], decision: Decision) -> None:
        """Adds to the decision what was excused, and which waivers are stale.

        `seen` are the findings that were hit.
        """
        for (finding, waiver), hits in self._granted.items():
            if waiver:
                decision.excuses.append(Excuse(finding, "waiver", waiver.reason, hits, str(waiver.expires)))
            elif self.baseline:
                reason = f"{self.baseline.spec} fails in the same way"
                decision.excuses.append(Excuse(finding, "baseline", reason, hits))
        if alone := sorted({waiver.finding for _, waiver in self._granted if waiver and not waiver.compiler}):
            decision.notes.append(
                f"Waived by signature alone, which a new bug could share: {', '.join(alone)}. "
                "Give each waiver a `compiler` that has its bug."
            )
        for finding, waiver in self._waivers.items():
            if waiver.expired:
                decision.stale[finding] = f"it expired on {waiver.expires}"
            elif finding not in seen:
                near = get_close_matches(finding, seen - set(self._waivers), 1, 0.75)
                decision.stale[finding] = "no hit is put down to it" + "".join(
                    f"; did you mean {close}?" for close in near
                )
