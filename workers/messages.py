"""What a coordinator and its workers say to each other, as JSON.

No task holds a path or a compiler flag: a worker runs only what it was started with.
"""

from collections import Counter
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field, json

from oracle.layout.frames import Frame
from oracle.verdicts import Failure, Verdict
from triage.details.records import FindingDetails
from triage.records import Bug, Repeat, Triaged

MAX_BATCH_CASES = 1024

Count = Annotated[int, Meta(ge=0, le=1 << 53)]
Jobs = Annotated[int, Meta(ge=1, le=1024)]
Seconds = Annotated[float, Meta(ge=0, le=1e9)]


def digest(value: object) -> str:
    return sha256(json.encode(value)).hexdigest()[:16]


class Setup(Struct, frozen=True):
    """The compilers and flags as the user typed them. This never goes to a broker."""

    compilers: tuple[str, ...]
    flags: tuple[str, ...] = ()
    before_flags: tuple[str, ...] = ()


class Fingerprint(Struct, frozen=True):
    """What must match for two machines to give the same verdict on case N."""

    ldsfarm: str
    """The version, and a digest of the generators: two commits may share a version and differ in case N."""
    hypothesis: str
    compilers: tuple[str, ...]
    """Their identities."""
    flags: str
    """A digest of the flags and the before flags."""

    @classmethod
    def here(cls, setup: Setup, identities: tuple[str, ...]) -> "Fingerprint":
        flags = digest((setup.flags, setup.before_flags))
        sources = Path(str(files("generators"))).rglob("*.py")
        generators = digest(sorted(file.read_bytes() for file in sources))[:8]
        return cls(f"{version('ldsfarm')}+{generators}", version("hypothesis"), identities, flags)

    def lacks(self, needed: "Fingerprint") -> str:
        """Why a worker with this equipment cannot serve that campaign; empty if it can."""
        if self.ldsfarm != needed.ldsfarm:
            return f"it has ldsfarm {self.ldsfarm}, and the campaign needs {needed.ldsfarm}"
        if self.hypothesis != needed.hypothesis:
            return f"it has Hypothesis {self.hypothesis}, and the campaign needs {needed.hypothesis}"
        if missing := [identity for identity in needed.compilers if identity not in self.compilers]:
            return f"it has the compiler {', '.join(self.compilers)}, and the campaign needs {missing[0]}"
        if self.flags != needed.flags:
            return "its --flags or --before-flags differ from the campaign's"
        return ""


class Plan(Struct, frozen=True):
    """Everything that case N and its builds depend on."""

    campaign: str
    fingerprint: Fingerprint = field(name="equipment")
    seed: int
    profile: dict[str, Any]
    """A `generators.policy.Profile` as plain data, so that reading a campaign needs no Hypothesis."""
    targets: Annotated[tuple[str, ...], Meta(min_length=1)]
    builds: tuple[str, ...] = ()
    """The names given with --build; empty for the whole table."""


class FailingCase(Struct, frozen=True):
    number: Count
    compiler: Count
    """An index into the plan's compilers."""
    target: str
    build: str
    """The build's name."""
    kind: str
    rule: str
    failure: Failure | None = None
    """Dropped once the case is put down to a bug; judging the case again gives it back."""


class Batch(Struct, frozen=True, tag=True):
    id: str
    plan: Plan
    first: Count
    count: Annotated[int, Meta(ge=1, le=MAX_BATCH_CASES)]


class Triage(Struct, frozen=True, tag=True):
    id: str
    plan: Plan
    cases: tuple[FailingCase, ...]
    known: tuple[Bug, ...]
    """A case that is a repeat of one of these is not minimized."""
    minimize: bool
    """Whether the other cases get full triage."""


Task = Batch | Triage


class Tally(Struct):
    """Counts for one compiler on one target."""

    verdicts: dict[Verdict, Count] = field(default_factory=dict)
    evidence: dict[str, Count] = field(default_factory=dict)
    """How many passing cases showed each name, such as `merge:read2` or `opcode:v_add_u32`."""
    figures: dict[str, int] = field(default_factory=dict)
    """Summed over the passing cases."""
    sample: tuple[Count, Frame] | None = None
    """The first passing case with the most variables in an LDS frame, and that frame."""

    def add(self, other: "Tally") -> None:
        add_counts(self.verdicts, other.verdicts)
        add_counts(self.evidence, other.evidence)
        add_counts(self.figures, other.figures)
        samples = filter(None, (self.sample, other.sample))
        self.sample = min(samples, key=lambda sample: (-len(sample[1].slots), sample[0]), default=None)


def add_counts(total: dict[Any, Any], more: dict[Any, Any] | Counter[Any]) -> None:
    for name, count in more.items():
        total[name] = total.get(name, 0) + count


class Unjudged(Struct, frozen=True):
    """A case that was invalid, unsupported or an error."""

    number: Count
    verdict: Verdict
    detail: str


class Result(Struct, kw_only=True, tag=True):
    campaign: str
    task: str
    worker: str = ""
    cpu_seconds: dict[str, Seconds] = field(default_factory=dict)


class BatchResult(Result, kw_only=True):
    builds: Count = 0
    verdicts: dict[Verdict, Count] = field(default_factory=dict)
    """One per case, over all compilers."""
    tallies: list[tuple[Count, str, Tally]] = field(default_factory=list)
    """By compiler and target."""
    failing: list[FailingCase] = field(default_factory=list)
    unjudged: list[Unjudged] = field(default_factory=list)


class Explanation(Struct, frozen=True):
    """What triage made of one failing case. With no field set, it is a repeat of no known bug."""

    case: FailingCase
    repeat: Repeat | None = None
    triaged: Triaged | None = None
    trouble: str = ""
    """Why triage gave up."""
    details: FindingDetails | None = None
    """Of the reproducer in `triaged`."""


class TriageResult(Result, kw_only=True):
    explanations: list[Explanation]


class Lost(Result, kw_only=True):
    """No result will come."""

    reason: str
    started: bool = True
    """If so, the task itself may be to blame."""


class Refused(Result, kw_only=True):
    """The worker cannot do any task of this campaign, for example because its compiler was rebuilt."""

    reason: str


Reply = BatchResult | TriageResult | Lost | Refused


class Presence(Struct, frozen=True):
    """A worker is alive."""

    name: str
    jobs: Jobs
    refusal: str = ""
    """Why it takes no work."""


class Malformed(Struct, frozen=True):
    """Messages or results that could not be read were dropped."""

    count: int = 1


Event = Reply | Presence | Malformed
