"""From a minimized failure to its bug."""

from kernel.case import read_case
from kernel.errors import InvalidCase, Unsupported
from optimizer.builds import Build
from optimizer.flags import uses_global_isel
from optimizer.passes import ir_after, with_limit
from oracle.signatures import WRONG_CODE, signature_of, stage_of, telling_traits
from oracle.traits import fused_operations, traits_of
from oracle.verdicts import Failure
from triage.predicate import StillFails
from triage.records import Bug
from triage.reproducer import with_body


def selector_of(build: Build) -> str:
    """`gisel` for a build that uses GlobalISel, else empty."""
    return "gisel" if uses_global_isel(build.flags) else ""


def case_traits(text: str) -> set[str]:
    """The traits of a text; none if it cannot be read."""
    try:
        return traits_of(read_case(text).module)
    except (InvalidCase, Unsupported):
        # Only the compiler's own failures come from text that the farm cannot read.
        return set()


def identify(
    predicate: StillFails, text: str, build: Build, failure: Failure, blamed_pass: str | None
) -> Bug:
    """The bug that a minimized failure shows, with its signature."""
    stage = stage_of(blamed_pass)
    if stage and predicate.category == WRONG_CODE and _only_enables(predicate, text, build, stage):
        stage = None
    present = case_traits(text) | fused_operations(predicate.assembly(text, build))
    traits, selector = telling_traits(failure, stage, present)[:1], selector_of(build)
    signature = signature_of(failure, stage, selector, traits)
    return Bug(signature, failure.kind, failure.rule, blamed_pass, selector, tuple(traits))


def _only_enables(predicate: StillFails, text: str, build: Build, pass_name: str) -> bool:
    """If what an IR pass puts out is miscompiled with every optimization off, the bug lies after it."""
    after = ir_after(build, text, pass_name)
    if not after or after.lstrip().startswith("#"):
        return False
    return predicate.failure(with_body(text, after), with_limit(build, 0)) is not None
