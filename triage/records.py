"""What triage takes and gives. These records cross the network, so they hold only text, names and numbers."""

from enum import StrEnum

from msgspec import Struct

from oracle.verdicts import Judgement
from simulator.rules import Kind

FILE = "reproducer.ll"
"""Stands for the file in `Replayed.command`."""


class Bug(Struct, frozen=True):
    """One cause, and what it takes to recognise its repeats."""

    signature: str
    """One readable line. Two failures are one finding exactly when their signatures are equal."""
    kind: Kind
    rule: str
    blamed_pass: str | None
    """The first pass that the bug needs; None if it needs none that can be skipped."""
    selector: str = ""
    """`gisel` if the bug needs GlobalISel."""
    traits: tuple[str, ...] = ()
    """Those of the minimized case that are part of the signature."""


class Triaged(Struct, frozen=True):
    """A failing case after full triage."""

    bug: Bug
    reproducer: str
    """The text of a .ll file that replays alone."""
    instructions: int
    """IR instructions in the reproducer. Of two for one bug, keep the one with fewer."""
    symptom: str


class Repeat(Struct, frozen=True):
    """A failure put down to a known bug without minimizing it."""

    signature: str
    shown: bool
    """True if it is that bug for certain. False if it is only presumed to be: full triage would tell."""


class ReplayOutcome(StrEnum):
    """What a replay came to: the same bug, another failure, or another verdict."""

    SAME_BUG = "same-bug"
    OTHER_FAILURE = "other-failure"
    PASS = "pass"
    INVALID = "invalid"
    UNSUPPORTED = "unsupported"
    ERROR = "error"


class Replayed(Struct, frozen=True):
    """The result of replaying a file on one compiler."""

    outcome: ReplayOutcome
    detail: str
    """One line for the user."""
    judgement: Judgement
    command: tuple[str, ...] = ()
    """The plain llc command of the replayed build; empty if the file was too broken to say."""
