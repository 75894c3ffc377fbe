"""What the generator knows about memory: enough to prove each access in bounds, aligned and race-free."""

from dataclasses import dataclass
from enum import Enum, auto

from msgspec import Struct

from generators.builder.values import I32, Type, lowest_bit


class SafePlace(Struct, frozen=True):
    """A pointer, and the initialised bytes around it that this work-item may touch right now.

    Those bytes are `room` bytes from `pointer + start + plane`, for each of `planes`.
    """

    pointer: str
    space: int
    room: int
    modulus: int
    """With `residue`: the pointer is `residue` modulo this power of two."""
    above: int
    """The least distance from the pointer up to the end of its object; negative if it may lie past it."""
    below: int = 0
    """The same, down to the start."""
    residue: int = 0
    start: int = 0
    planes: tuple[int, ...] = (0,)
    element: Type = I32
    uniform: bool = True
    """Every work-item of the group would load the same value."""
    writable: bool = False

    @property
    def type(self) -> str:
        return f"ptr addrspace({self.space})" if self.space else "ptr"

    def __str__(self) -> str:
        return f"{self.type} {self.pointer}"

    @property
    def is_constant(self) -> bool:
        return self.pointer[0] != "%"

    def alignment_at(self, offset: int) -> int:
        return lowest_bit(self.residue + offset, self.modulus)

    def stays_inside(self, low: int, high: int) -> bool:
        """Whether a step of `low` to `high` bytes may be marked `inbounds`."""
        return min(self.below, self.above, self.below + low, self.above - high) >= 0


@dataclass(frozen=True, slots=True, eq=False)
class SharingRegion:
    """A variable, or a part of a buffer, that one workgroup has to itself or that nobody writes."""

    whole: SafePlace
    stride: int = 0
    """Each plane is cut into one row of this many bytes per work-item; 0 if it has no rows."""
    changes_hands: bool = False
    """A barrier may give it a new rule. If not, it keeps the rule that it starts with."""
    alias: "SharingRegion | None" = None
    """The same bytes, through another argument."""


class Sharing(Enum):
    """Who may touch a region between two barriers. Each rule on its own excludes a race."""

    READ = auto()
    """Everyone reads, anywhere."""
    ROWS = auto()
    """Everyone reads and writes one row, and no two have the same."""
    LEADER = auto()
    """One work-item reads and writes, anywhere."""
    COMBINE = auto()
    """Everyone applies the same commutative atomic operation and ignores its result."""
    OWN = auto()
    """The whole region is this work-item's."""
    CLOSED = auto()


@dataclass(frozen=True, slots=True)
class Permutation:
    """Maps work-items to rows, one to one."""

    kind: str = "same"
    amount: int = 0


@dataclass(frozen=True, slots=True)
class SharingRule:
    """How one region is shared during a phase."""

    sharing: Sharing
    rows: Permutation = Permutation()
    operation: str = ""


@dataclass(frozen=True, slots=True)
class Phase:
    """The rules that hold from one barrier to the next."""

    rules: dict[SharingRegion, SharingRule]

    def changed(self, rules: dict[SharingRegion, SharingRule]) -> "Phase":
        return Phase(self.rules | rules)
