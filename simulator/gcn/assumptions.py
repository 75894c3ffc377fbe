"""What the machine takes for granted about an instruction, where the manuals and LLVM leave doubt."""

import re
from collections.abc import Iterable, Sequence

from kernel.targets import Target
from simulator.gcn.dpp import moved_source

_ASSUMED = {
    r"v_dot2_f32_.* neg_hi:\[.,.,1\]": "neg_hi on the addend of a dot product means abs",
    r"v_(dual_)?dot2(acc_f32|_b?f16|_f32_bf16)\w* \S+ (\S+ )?-?\d\.\d+,": (
        "an inline constant fills both halves of a dot product's factor, as RDNA's guides say"
    ),
    r"v_ashr_pk_": "v_ashr_pk keeps the other half of its destination, as gfx9's instructions with op_sel do",
}


def assumptions(opcodes_run: Iterable[str], lines: Sequence[str], target: Target) -> list[str]:
    """What a run of these opcodes, out of these instructions, took for granted."""
    reversed_dpp = [
        f"{name} takes its second source from another lane, not its first"
        for name in opcodes_run
        if name.endswith("_dpp") and moved_source(name, target)
    ]
    text = "\n".join(lines)
    return reversed_dpp + [assumed for pattern, assumed in _ASSUMED.items() if re.search(pattern, text)]
