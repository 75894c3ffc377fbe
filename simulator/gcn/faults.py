"""The hardware rules that the machine enforces, and how a broken one is worded."""

from dataclasses import dataclass

from kernel.assembly import Listing
from simulator.runs import Kind, Violation


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    kind: Kind
    unverified: str = ""
    """What the rule assumes, where no manual settles it."""


REGISTER_BEFORE_LOAD = Rule("register-before-load", Kind.MISSING_WAIT)
STORE_IN_FLIGHT = Rule("store-in-flight-at-barrier", Kind.MISSING_WAIT)
SCALAR_LOAD_IN_FLIGHT = Rule("scalar-load-in-flight", Kind.MISSING_WAIT)
READ_WRITE_RACE = Rule("read-write-race", Kind.RACE)
WRITE_WRITE_RACE = Rule("write-write-race", Kind.RACE)
STALE_SCALAR_CACHE = Rule(
    "stale-scalar-cache", Kind.RACE, "a scalar load may miss an earlier vector store of the same dispatch"
)
OUTSIDE_BUFFER = Rule("outside-buffer", Kind.BAD_ACCESS)
OUTSIDE_LDS = Rule("outside-lds", Kind.BAD_ACCESS)
HIGH_LDS_BITS = Rule("high-lds-bits", Kind.BAD_ACCESS, "hardware heeds all 32 bits of an LDS address")
OUTSIDE_SCRATCH = Rule("outside-scratch", Kind.BAD_ACCESS)
SCRATCH_BASE = Rule("scratch-base", Kind.BAD_ACCESS)
READ_ONLY = Rule("store-to-constant", Kind.BAD_ACCESS)
UNWRITTEN = Rule("unwritten-bytes", Kind.BAD_ACCESS)
M0_LIMIT = Rule("m0-limit", Kind.BAD_ACCESS)
MISALIGNED = Rule("misaligned", Kind.BAD_ACCESS)
EQUAL_OFFSETS = Rule("write2-equal-offsets", Kind.BAD_ACCESS, "either operand of such a write2 may win")
FLAT_APERTURE = Rule(
    "flat-offset-aperture", Kind.BAD_ACCESS, "a flat access picks its aperture before it adds its offset"
)
SCALAR_PARTS = Rule(
    "smem-unaligned-part", Kind.BAD_ACCESS, "a scalar load drops the low bits of each part of its address"
)
SCALAR_NEGATIVE = Rule("smem-negative-offset", Kind.BAD_ACCESS)
SCRATCH_NEGATIVE = Rule(
    "scratch-negative-register", Kind.BAD_ACCESS, "a scratch offset register is unsigned before gfx12"
)
PRIVATE_ATOMIC = Rule(
    "flat-atomic64-private", Kind.BAD_ACCESS, "a 64-bit flat atomic does not work on private memory"
)
UNRESERVED_REGISTER = Rule("unreserved-register", Kind.BAD_ACCESS)
ILLEGAL_OPERAND = Rule("illegal-operand", Kind.BAD_ACCESS)
WILD_JUMP = Rule("wild-jump", Kind.BAD_ACCESS)
REPLAY_CLAUSE = Rule("xnack-clause", Kind.CLAUSE, "a page fault may replay a whole clause, however long")
TRAP = Rule("trap", Kind.TRAP)
STEP_LIMIT = Rule("step-limit", Kind.HANG)
LONE_BARRIER_WAIT = Rule("barrier-never-signalled", Kind.HANG)


@dataclass(frozen=True, slots=True)
class Breach:
    """In `story`, `{0}` and `{1}` stand for the instructions on `lines`."""

    rule: Rule
    message: str
    lines: tuple[int, ...]

    def violation(self, listing: Listing) -> Violation:
        detail = self.message
        for place, line in enumerate(self.lines):
            instruction = listing.instructions[listing.lines.index(line)]
            detail = detail.replace(f"{{{place}}}", f"`{instruction}` (line {line})")
        if self.rule.unverified:
            detail += f"; this rests on an unverified rule: {self.rule.unverified}"
        return Violation(self.rule.kind, self.rule.name, detail, self.lines)


class Fault(Exception):
    """Stops the machine."""

    def __init__(self, rule: Rule, message: str, *lines: int) -> None:
        self.breach = Breach(rule, message, lines)
