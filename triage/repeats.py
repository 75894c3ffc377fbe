"""Putting a failure down to a known bug for a few compiles at most."""

from collections.abc import Sequence

from kernel.case import read_case
from kernel.ir.writer import write_module
from optimizer.builds import Build
from oracle.signatures import SELECTOR_PASSES, category_of, needs_pass, signature_of, stage_of, telling_traits
from oracle.traits import fused_operations
from oracle.verdicts import Failure
from triage.blame import Blame
from triage.identify import case_traits, selector_of
from triage.predicate import StillFails
from triage.records import Bug, Repeat
from triage.reducer.slices import slices

_MAX_PASSES_TRIED = 3


def recognise(text: str, build: Build, failure: Failure, known: Sequence[Bug]) -> Repeat | None:
    """The known bug that a failure is a repeat of, if any.

    A repeat is shown only where minimizing could lead to no other signature. Give frequent bugs first.
    """
    category = category_of(failure.kind, failure.rule)
    alike = [bug for bug in known if category_of(bug.kind, bug.rule) == category]
    if not alike:
        return None
    if needs_pass(failure):
        return _by_pass(text, build, failure, alike)
    # Minimizing takes traits and flags away and adds none.
    possible = dict.fromkeys(
        signature_of(failure, None, selector, traits)
        for traits in [*([trait] for trait in telling_traits(failure, None, case_traits(text))), []]
        for selector in (selector_of(build), "")
    )
    signatures = {bug.signature for bug in alike}
    return next((Repeat(each, shown=len(possible) == 1) for each in possible if each in signatures), None)


def _by_pass(text: str, build: Build, failure: Failure, alike: Sequence[Bug]) -> Repeat | None:
    """Even a slice has traits by chance, so the right pass and trait only make a presumption."""
    predicate = StillFails(failure.kind, failure.rule)
    text = _failing_slice(predicate, text, build, failure)
    present = case_traits(text) | fused_operations(
        "" if predicate.only_compiles else predicate.assembly(text, build)
    )
    fitting = [bug for bug in alike if {*bug.traits} <= present and bug.selector in ("", selector_of(build))]
    blame = Blame(predicate, text, build)
    for stage in list(dict.fromkeys(stage_of(bug.blamed_pass) for bug in fitting))[:_MAX_PASSES_TRIED]:
        if any(map(blame.needs, (stage,) if stage else SELECTOR_PASSES)):
            choices = [*((trait,) for trait in telling_traits(failure, stage, present)), ()]
            bugs = {bug.traits: bug for bug in reversed(fitting) if stage_of(bug.blamed_pass) == stage}
            return next((Repeat(bugs[each].signature, shown=False) for each in choices if each in bugs), None)
    return None


def _failing_slice(predicate: StillFails, text: str, build: Build, failure: Failure) -> str:
    guesses = map(write_module, slices(read_case(text).module, failure.ir_line)) if failure.ir_line else ()
    return next((guess for guess in guesses if predicate.failure(guess, build)), text)
