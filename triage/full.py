"""Full triage: minimize a failing case, blame a pass, name the bug and write its reproducer."""

from contextlib import suppress

from kernel.case import with_header
from kernel.errors import InvalidCase, Unsupported
from kernel.ir.builtins import with_builtins
from kernel.ir.reader import read_module
from optimizer.builds import Build
from oracle.signatures import SELECTOR_PASSES, WRONG_CODE
from oracle.verdicts import Failure
from triage.blame import Blame, past_opt, with_needed_flags
from triage.identify import identify
from triage.minimize import Minimizer, Shrink
from triage.predicate import StillFails
from triage.records import Triaged
from triage.reducer.reducer import size_of
from triage.reproducer import without_header, write_reproducer


def triage(text: str, build: Build, failure: Failure, shrink: Shrink | None = None) -> Triaged | None:
    """Minimizes a failing text and names its bug.

    None if the failure does not come back. The text's header must hold the whole launch.
    """
    predicate = StillFails(failure.kind, failure.rule)
    text = build.source(with_builtins(with_header(text, {"mcpu": build.target.name})))
    if not predicate.failure(text, build):
        return None
    text, build = past_opt(predicate, text, with_needed_flags(predicate, text, build))
    small = _minimized(Minimizer(predicate, build, failure), text, shrink)
    blamed_pass = Blame(predicate, small, build).first_needed()
    if predicate.category == WRONG_CODE and blamed_pass not in SELECTOR_PASSES:
        # An edit may have led to another bug. That is rare, so it is looked for once and not at every step.
        original = Blame(predicate, text, build)
        if not original.needs(blamed_pass) and (first := original.first_needed()) not in (None, blamed_pass):
            small, blamed_pass = _minimized(Minimizer(predicate, build, failure, first), text, shrink), first
    if (lighter := with_needed_flags(predicate, small, build)) != build:
        build, blamed_pass = lighter, Blame(predicate, small, lighter).first_needed()
    return _written(predicate, small, build, blamed_pass)


def _minimized(minimizer: Minimizer, text: str, shrink: Shrink | None) -> str:
    # A compiler also crashes on text that the farm cannot read. That is then its own reproducer.
    with suppress(InvalidCase, Unsupported):
        return minimizer.minimize(text, shrink)
    return text


def _written(predicate: StillFails, text: str, build: Build, blamed_pass: str | None) -> Triaged | None:
    if not (failure := predicate.failure(text, build)):
        return None
    bug = identify(predicate, text, build, failure, blamed_pass)
    # A symptom may name lines of the file, so it is taken from a text that is laid out as the file is.
    if not (failure := predicate.failure(write_reproducer(text, build, bug, ""), build)):
        return None
    return Triaged(bug, write_reproducer(text, build, bug, failure.detail), _size(text), failure.detail)


def _size(text: str) -> int:
    with suppress(InvalidCase, Unsupported):
        return size_of(read_module(text))
    return without_header(text).count("\n")
