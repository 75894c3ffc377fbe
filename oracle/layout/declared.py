"""How much LDS the final assembly asks for."""

import re
from dataclasses import dataclass

_DESCRIPTOR = re.compile(
    r"\.amdhsa_kernel (.+)\n(?:.*\n)*?\s*\.amdhsa_group_segment_fixed_size\s+(\d+)$", re.M
)
_METADATA = re.compile(r"\.group_segment_fixed_size:\s*(\d+)\n(?:.*\n)*?    \.name:\s*(.+)")
# 166120 is the register SQ_LDS_ALLOC, which counts dwords.
_R600_CONFIG = re.compile(r"\.long\s+166120\s+\.long\s+(\d+)\n(?:.*\n)*?\s*\.type\s+(.+),@function")


@dataclass(frozen=True, slots=True)
class DeclaredSize:
    """The bytes of LDS that the assembly declares for a kernel, and the line that says so."""

    size: int
    line: int
    in_metadata: int | None = None
    """A runtime may allocate by this copy of the size."""


def declared_sizes(assembly: str) -> dict[str, DeclaredSize]:
    """The LDS size of each kernel, by its name in the IR."""

    def line_of(position: int) -> int:
        return assembly.count("\n", 0, position) + 1

    in_metadata = {found[2]: int(found[1]) for found in _METADATA.finditer(assembly)}
    return {
        f"@{found[1]}": DeclaredSize(int(found[2]), line_of(found.start(2)), in_metadata.get(found[1]))
        for found in _DESCRIPTOR.finditer(assembly)
    } or {
        f"@{found[2]}": DeclaredSize(4 * int(found[1]), line_of(found.start(1)))
        for found in _R600_CONFIG.finditer(assembly)
    }
