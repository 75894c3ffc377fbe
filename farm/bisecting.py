"""Which compilers have a bug. Bugs come and go, so every one is asked."""

from collections.abc import Sequence
from contextlib import closing
from enum import StrEnum

from msgspec import Struct

from kernel.errors import UsageError
from optimizer.compilers import open_compiler
from triage.records import Outcome
from triage.replay import replay

RELEASES = tuple(f"llvm:{major}" for major in range(15, 23))


class Health(StrEnum):
    GOOD = "good"
    BAD = "bad"
    UNKNOWN = "unknown"


class Answer(Struct, frozen=True):
    compiler: str
    version: str | None
    result: Health
    detail: str


def ask(text: str, spec: str) -> Answer:
    version = None
    try:
        with closing(open_compiler(spec)) as compiler:
            version = compiler.version
            replayed = replay(text, compiler)
    except UsageError as error:
        return Answer(spec, version, Health.UNKNOWN, str(error))
    health = {Outcome.PASS: Health.GOOD, Outcome.SAME_BUG: Health.BAD}.get(replayed.outcome, Health.UNKNOWN)
    return Answer(spec, version, health, "" if health is Health.GOOD else replayed.detail)


def turning_points(answers: Sequence[Answer]) -> dict[str, str | None]:
    """Of the last stretch in which the bug is there."""
    points: dict[str, str | None] = dict.fromkeys(("last_good", "first_bad", "fixed_in"))
    good = None
    for answer in answers:
        if answer.result is Health.BAD and (good or not points["first_bad"]):
            points, good = {"last_good": good, "first_bad": answer.compiler, "fixed_in": None}, None
        elif answer.result is Health.GOOD:
            good = answer.compiler
            if points["first_bad"] and not points["fixed_in"]:
                points["fixed_in"] = good
    return points


def conclusion(answers: Sequence[Answer]) -> str:
    last_good, first_bad, fixed_in = turning_points(answers).values()
    if first_bad is None:
        return "None of these is shown to have the bug."
    names = [answer.compiler for answer in answers]
    if last_good is None:
        before = "none before it is known to be good"
    elif names.index(first_bad) - names.index(last_good) > 1:
        before = f"{last_good} is good, and those between cannot tell"
    else:
        before = f"{last_good} is good"
    return f"First bad: {first_bad} ({before})." + f" Fixed in {fixed_in}." * bool(fixed_in)
