"""The file being written: its launch, globals and functions, and the decisions behind them."""

from collections.abc import Callable, Mapping
from math import prod
from typing import TYPE_CHECKING

from generators.builder.memory import Region, Rule
from generators.builder.values import Type, type_named
from generators.picks import Pick
from generators.swarm import Swarm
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


class Unit:
    def __init__(
        self, pick: Pick, swarm: Swarm, target: Target, statements: Mapping[str, Callable[["Body"], None]]
    ) -> None:
        self.pick = pick
        self.swarm = swarm
        self.target = target
        self.statements = statements
        self.globals: list[str] = []
        self.functions: list[str] = []
        self.declarations: dict[str, str] = {}
        self.accessors: dict[tuple[Region, Rule], str] = {}
        self.lds_symbols: list[str] = []
        self.dynamic_lds = 0
        self.attributes: dict[str, str] = {}
        self.arguments = ""
        self.lds_free = target.lds_bytes - (_LDS_RESERVED if target.is_r600 else 0)
        self._symbols = 0

        self.workgroup: tuple[int, ...] = pick.one_of(_GROUPS[self.choose("groups")])
        self.items = prod(self.workgroup)
        self.leader = pick.one_of((0, self.items - 1, 5))
        grids = [grid for grid in _GRIDS if prod(grid) * self.items <= MAX_ITEMS]
        self.grid: tuple[int, ...] = pick.one_of(grids) if self.maybe("several_groups") else (1,)
        self.groups = prod(self.grid)

    def maybe(self, decision: str) -> bool:
        return self.pick.chance(self.swarm.chances[decision])

    def choose(self, group: str) -> str:
        names, running_totals = self.swarm.options[group]
        return names[self.pick.weighted(running_totals)]

    def choose_type(self, room: int = 64) -> Type:
        """A type of at most `room` bytes."""
        type = type_named(self.choose("types"))
        return type if type.size <= room else type_named(f"i{8 * min(4, 1 << room.bit_length() - 1)}")

    def symbol(self, stem: str) -> str:
        self._symbols += 1
        return f"@{stem}{self._symbols}"

    def claim_lds(self, size: int, align: int) -> bool:
        """Books the most that a variable can cost in any layout, if that much is left."""
        cost = size + max(align, _LDS_GRANULE)
        if cost > self.lds_free:
            return False
        self.lds_free -= cost
        return True

    def text(self, seed: int) -> str:
        header = {
            "policy": self.swarm.policy.name,
            "mcpu": self.target.name,
            "workgroup": "x".join(map(str, self.workgroup)),
            "grid": "x".join(map(str, self.grid)) if self.groups > 1 else "",
            "dynamic-lds": self.dynamic_lds or "",
            "args": self.arguments,
            "seed": seed,
            "strict": "yes",
        }
        attributes = {"amdgpu-flat-work-group-size": f"{self.items},{self.items}"} | self.attributes
        sections = [
            "\n".join(f"; {key}: {value}" for key, value in header.items() if value != ""),
            f'target triple = "{self.target.triple}"',
            "\n".join(self.globals),
            *self.functions,
            "\n".join(self.declarations.values()),
            "attributes #0 = { " + " ".join(f'"{key}"="{value}"' for key, value in attributes.items()) + " }",
        ]
        return "\n\n".join(filter(None, sections)) + "\n"
