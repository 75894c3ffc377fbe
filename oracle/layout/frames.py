"""A kernel's LDS frame: where each variable lies."""

from collections.abc import Iterator
from operator import attrgetter

from msgspec import Struct

DYNAMIC = "dynamic"


class LdsSlot(Struct, frozen=True):
    """The place of one variable in a frame."""

    variable: str
    address: int
    size: int
    """0 for dynamic LDS, which the launch sizes."""
    align: int
    """What the source asks for."""
    part: str = ""
    """`module struct`, `kernel struct`, `dynamic`, or empty if not known."""

    @property
    def end(self) -> int:
        return self.address + self.size

    def __str__(self) -> str:
        place = (
            f"from byte {self.address}" if self.part == DYNAMIC else f"bytes {self.address} to {self.end - 1}"
        )
        return f"{self.variable} ({place})"


class LdsFrame(Struct, frozen=True):
    """The LDS of one kernel: its size, and a slot for each variable."""

    kernel: str
    size: int
    """As the assembly declares it. Dynamic LDS comes on top."""
    slots: tuple[LdsSlot, ...]
    wasted: int = 0
    """Bytes beyond a sorted layout of the variables that the kernel can reach."""

    def with_padding(self) -> Iterator[tuple[LdsSlot, int]]:
        """Each slot by address, with the bytes up to the next one or to the frame's end."""
        slots = sorted(self.slots, key=attrgetter("address"))
        for slot, following in zip(slots, [*(each.address for each in slots[1:]), self.size], strict=False):
            yield slot, max(following - slot.end, 0)
