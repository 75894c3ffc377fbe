"""What front ends say about a kernel, which steers its compilation and changes no result."""

from generators.builder.unit import TranslationUnit
from kernel.targets import Feature

_HINTS = {
    "amdgpu-waves-per-eu": ("1,1", "2,2", "4", "1,3"),
    "uniform-work-group-size": ("true",),
    "amdgpu-sched-strategy": (
        "max-ilp",
        "max-memory-clause",
        "iterative-ilp",
        "iterative-minreg",
        "iterative-maxocc",
    ),
    "amdgpu-memory-bound": ("true",),
    "amdgpu-max-memory-cluster-dwords": ("32", "2"),
    "frame-pointer": ("all",),
}
_KEYWORDS = ("", "", " optsize", " minsize optsize", " nounwind norecurse", " noinline optnone")


def tune(unit: TranslationUnit, parameters: list[str]) -> tuple[str, str]:
    """Adds attributes, has the first arguments preloaded, and gives the kernel's keywords and metadata."""
    pick = unit.pick
    unit.attributes |= {key: pick.one_of(values) for key, values in _HINTS.items() if not pick.below(3)}
    if pick.below(2):
        unit.attributes["amdgpu-max-num-workgroups"] = ",".join(map(str, (*unit.grid, 1, 1)[:3]))
    if unit.target.has(Feature.GFX940_INSTS):
        for position in range(min(len(parameters), pick.below(2 * len(parameters)))):
            type, _, name = parameters[position].rpartition(" ")
            if "byref" in type:
                break
            parameters[position] = f"{type} inreg {name}"
    sizes = ", ".join(f"i32 {size}" for size in (*unit.workgroup, 1, 1)[:3])
    required = f" !reqd_work_group_size {unit.metadata_node(f'!{{{sizes}}}')}" if pick.below(2) else ""
    return pick.one_of(_KEYWORDS), required
