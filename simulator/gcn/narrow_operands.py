"""Reading an operand that is a bfloat or two 16-bit floats, as bits."""

import numpy as np

from kernel.errors import Unsupported
from simulator.gcn.operands import Reader, constant_bits, reader, then, unwrap
from simulator.narrow_floats import BF16, HALF

KINDS = ("bf16", "f16x2", "bf16x2", "f16x2dup", "bf16x2dup", "ovfl")
"""With `dup`, an inline constant fills both halves; else it fills the low one. `ovfl` is MODE.FP16_OVFL."""


def narrow_reader(token: str, kind: str, field: str) -> Reader:
    """A function that reads the operand as one of `KINDS`. Its modifiers apply to both halves."""
    if kind == "ovfl":
        return lambda convoy: np.array(convoy.fp16_overflow)
    token, modifiers = unwrap(token)
    if "." in token and constant_bits(token, "f32") is not None:
        token = hex(_inline_bits(float(token), kind))
    if kind == "bf16":
        read, signs = reader(token, "u16", field), np.uint32(0x8000)
    else:
        read, signs = reader(token, "u32", field), np.uint32(0x8000_8000)
    if "abs" in modifiers:
        read = then(read, lambda bits: bits & ~signs)
    return then(read, lambda bits: bits ^ signs) if "neg" in modifiers else read


def _inline_bits(number: float, kind: str) -> int:
    if kind == "bf16x2":
        # LLVM takes it for the low half, RDNA's guides for the high one or both, and CDNA's do not say.
        raise Unsupported(f"the inline constant {number} as a pair of bfloats")
    bits = int((BF16 if kind[0] == "b" else HALF).encode(np.array([number]))[0])
    return bits * 0x1_0001 if kind.endswith("dup") else bits
