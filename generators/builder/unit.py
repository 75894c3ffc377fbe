"""The file being written: its launch, globals and functions, and the decisions behind them."""

from collections.abc import Callable, Mapping
from math import prod
from typing import TYPE_CHECKING

from generators.builder.memory import SharingRegion, SharingRule
from generators.builder.subtarget import WAVE64, pick_features
from generators.builder.values import Type, type_named
from generators.picks import OperandPick, Pick
from kernel.aims import AIMS
from kernel.ir.layout import layout_of
from kernel.ir.types import BUFFER_FAT, PointerType
from kernel.targets import Target

if TYPE_CHECKING:
    from generators.builder.body import Body

BUFFER_BYTES = 64 * 1024
MAX_ITEMS = 512

_GROUPS: dict[str, list[tuple[int, ...]]] = {
    "one_wave": [(64,)],
    "two_waves": [(128,)],
    "three_waves": [(192,)],
    "four_waves": [(256,)],
    "partial_wave": [(32,), (16,), (48,), (96,), (65,), (100,)],
    "two_dimensions": [(8, 8), (16, 4), (32, 4), (2, 64), (16, 16), (10, 7)],
    "three_dimensions": [(4, 4, 4), (8, 4, 4), (2, 8, 4), (1, 2, 32), (5, 3, 6)],
}
_GRIDS = [(2,), (3,), (1, 2), (2, 2), (1, 1, 2), (2, 1, 2)]
# Super-alignment may round any LDS variable up to this, and Cayman keeps 128 bytes for itself.
_LDS_GRANULE = 16
_LDS_RESERVED = 128


class TranslationUnit:
    """One file in the making: its launch, what it has declared so far, and how much LDS is left."""

    def __init__(
        self, draw: Pick, pick: OperandPick, target: Target, shapes: Mapping[str, Callable[["Body"], None]]
    ) -> None:
        self.draw = draw
        """For structure: the launch, variables, phases and kinds of statement. Hypothesis answers it."""
        self.pick = pick
        """For a statement's operands."""
        self.target = target
        self.shapes = shapes
        self.globals: list[str] = []
        self.functions: list[str] = []
        self.declarations: dict[str, str] = {}
        self.accessors: dict[tuple[SharingRegion, SharingRule], str] = {}
        self.lds_symbols: list[str] = []
        self.dynamic_lds = 0
        self.attributes: dict[str, str] = {}
        self.module_flags: dict[str, int] = {}
        self.least_vgprs = 0
        """What one instruction needs at once, below which no limit on registers may lie."""
        self.arguments = ""
        self.lds_free = target.lds_bytes - (_LDS_RESERVED if target.is_r600 else 0)
        self._layout = layout_of(target)
        self._symbols = 0
        self._metadata: list[str] = []

        self.workgroup: tuple[int, ...] = draw.one_of(_GROUPS[draw.choose("groups")])
        self.items = prod(self.workgroup)
        self.leader = draw.one_of((0, self.items - 1, 5))
        grids = [grid for grid in _GRIDS if prod(grid) * self.items <= MAX_ITEMS]
        self.grid: tuple[int, ...] = draw.one_of(grids) if draw.maybe("several_groups") else (1,)
        self.groups = prod(self.grid)
        self.flushes = draw.maybe("flushed_denormals")
        if self.flushes:
            key = draw.one_of(("denormal-fp-math-f32", "denormal-fp-math"))
            self.attributes[key] = "preserve-sign,preserve-sign"
        self.interleaves = draw.maybe("iglp")
        """Hints are `iglp.opt`, which may not share a block with scheduling barriers."""
        self.aim = draw.one_of(tuple(AIMS)) if draw.maybe("aimed_inputs") else ""
        self.features = pick_features(draw, target) if draw.maybe("target_features") else []

    def wave_size(self) -> int | None:
        """The size of a wave, for the intrinsics whose types depend on it. None if it is not certain."""
        # A campaign leaves out the size that its build lacks, and that build may overrule the file.
        size = next((size for size in self.target.wave_sizes if self.pick.has(f"wave{size}")), None)
        return None if size == 32 and WAVE64 in self.features else size

    def shared_attributes(self) -> str:
        """What every function of the file must say, after a space."""
        return f' "target-features"="{",".join(self.features)}"' if self.features else ""

    def pointer_bits(self, space: int) -> int:
        """The width of an offset in that address space."""
        return 32 if space == BUFFER_FAT else self._layout.bits(PointerType(space))

    def choose_type(self, room: int = 64) -> Type:
        """A type of at most `room` bytes."""
        type = type_named(self.pick.choose("types"))
        return type if type.size <= room else type_named(f"i{8 * min(4, 1 << room.bit_length() - 1)}")

    def symbol(self, stem: str) -> str:
        self._symbols += 1
        return f"@{stem}{self._symbols}"

    def metadata_node(self, text: str) -> str:
        """Defines a node, in which SELF stands for its own name, and gives that name."""
        name = f"!{len(self._metadata)}"
        self._metadata.append(f"{name} = {text.replace('SELF', name)}")
        return name

    def claim_lds(self, size: int, align: int) -> bool:
        """Books the most that a variable can cost in any layout, if that much is left."""
        cost = size + max(align, _LDS_GRANULE)
        if cost > self.lds_free:
            return False
        self.lds_free -= cost
        return True

    def text(self, seed: int) -> str:
        header = {
            "policy": self.draw.swarm.policy.name,
            "mcpu": self.target.name,
            "workgroup": "x".join(map(str, self.workgroup)),
            "grid": "x".join(map(str, self.grid)) if self.groups > 1 else "",
            "dynamic-lds": self.dynamic_lds or "",
            "args": self.arguments,
            "seed": seed,
            "aim": self.aim,
            "strict": "yes",
        }
        attributes = {"amdgpu-flat-work-group-size": f"{self.items},{self.items}"} | self.attributes
        if limit := attributes.get("amdgpu-num-vgpr"):
            attributes["amdgpu-num-vgpr"] = str(max(int(limit), self.least_vgprs))
        flags = [self.metadata_node(f'!{{i32 1, !"{key}", i32 {n}}}') for key, n in self.module_flags.items()]
        sections = [
            "\n".join(f"; {key}: {value}" for key, value in header.items() if value != ""),
            f'target triple = "{self.target.triple}"',
            "\n".join(self.globals),
            *self.functions,
            "\n".join(self.declarations.values()),
            "attributes #0 = { " + " ".join(f'"{key}"="{value}"' for key, value in attributes.items()) + " }",
            f"!llvm.module.flags = !{{{', '.join(flags)}}}" if flags else "",
            "\n".join(self._metadata),
        ]
        return "\n\n".join(filter(None, sections)) + "\n"
