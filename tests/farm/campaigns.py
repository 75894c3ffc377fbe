"""Campaign folders made without running a compiler."""

from contextlib import contextmanager

from farm.store import folder as files
from farm.store.records import CompilerRecord, Settings
from farm.store.writing import record_campaign
from oracle.verdicts import Failure, Verdict
from simulator.rules import Kind
from triage.records import Bug, Triaged
from workers.messages import BatchResult, FailingCase, Fingerprint, Plan, Setup, Tally, current_case_format

SETUP = Setup(("embedded",))
PLAN = Plan("campaign", Fingerprint.here(SETUP, ("identity",)), 1, {}, ("gfx900",), (), current_case_format())
SETTINGS = Settings(
    PLAN, SETUP, (CompilerRecord("embedded", "22", "identity", False, ("gfx900",), (), ()),), "default", 0
)


@contextmanager
def new_campaign(folder):
    files.create(folder, SETTINGS)
    with record_campaign(folder) as store:
        yield store


def failing(number, kind=Kind.WRONG_OUTPUT, rule=""):
    return FailingCase(number, 0, "gfx900", "O2", kind.value, rule, Failure(kind, "O2", "wrong", rule))


def result_of(numbers, failures=(), task="", seconds=0.0):
    verdicts = {Verdict.PASS: len(numbers) - len(failures), Verdict.FINDING: len(failures)}
    return BatchResult(
        campaign=PLAN.campaign,
        task=task,
        cpu_seconds={"compile": seconds},
        builds=2 * len(numbers),
        verdicts=verdicts,
        tallies=[(0, "gfx900", Tally(dict(verdicts), {"merge:read2": 1}))],
        failing=list(failures),
    )


def triaged(signature, instructions=10, kind=Kind.WRONG_OUTPUT):
    return Triaged(
        Bug(signature, kind, "", "some-pass"), f"; {instructions} instructions\n", instructions, "wrong"
    )
