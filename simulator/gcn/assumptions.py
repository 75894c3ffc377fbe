"""What the machine takes for granted about an instruction, where the manuals and LLVM leave doubt."""

import re
from collections.abc import Sequence

_ASSUMED = {
    r"v_dot2_f32_.* neg_hi:\[.,.,1\]": "neg_hi on the addend of a dot product means abs",
    r"v_(dual_)?dot2(acc_f32|_b?f16|_f32_bf16)\w* \S+ (\S+ )?-?\d\.\d+,": (
        "an inline constant fills both halves of a dot product's factor, as RDNA's guides say"
    ),
    r"v_ashr_pk_": "v_ashr_pk keeps the other half of its destination, as gfx9's instructions with op_sel do",
}


def assumptions(lines: Sequence[str]) -> list[str]:
    """What a run of these instructions took for granted."""
    text = "\n".join(lines)
    return [assumed for pattern, assumed in _ASSUMED.items() if re.search(pattern, text)]
