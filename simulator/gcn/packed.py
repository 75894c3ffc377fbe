"""Instructions that work on both halves of their operands, or mix half and single precision."""

from dataclasses import replace

import numpy as np

from kernel.errors import Unsupported
from simulator.floats import fma
from simulator.gcn.alu import Operation, clamped, effect_of, opcode_named
from simulator.gcn.convoy import Array, Convoy, Instruction
from simulator.gcn.dialect import Dialect, Statement
from simulator.gcn.opcodes import OPCODES
from simulator.gcn.opcodes.floating import multiply_then_add
from simulator.gcn.operands import DTYPES, Placement, Reader, constant_bits, reader, result_bits, writer
from simulator.gcn.registers import name_of, named_by, register_named

_HALF = ("WORD_0", "WORD_1")


def _dword(token: str, kind: str, high: int) -> Reader:
    """One half of a 64-bit operand. A constant fills the low half, and an integer's sign the high one."""
    register = register_named(token)
    if register is not None and register.width == 2:
        return reader(name_of(register.first + high), kind)
    if constant_bits(token, kind) is None:
        raise Unsupported(f"the operand '{token}'")
    if high:
        token = "-1" if token[0] == "-" and "." not in token else "0"
    return reader(token, kind)


def _element(token: str, kind: str, high: int, negated: int) -> Reader:
    read = _dword(token, kind, high) if kind.endswith("32") else reader(token, kind, _HALF[high])
    if not negated:
        return read
    if kind[0] == "f":
        return lambda convoy: -read(convoy)
    # The modifier flips the sign bit, whatever the opcode takes the bits for.
    sign = np.array(-0x8000).astype(DTYPES[kind])
    return lambda convoy: read(convoy) ^ sign


def build_packed(statement: Statement, dialect: Dialect) -> Instruction:
    name = statement.name.removesuffix("_e32")
    opcode = opcode_named(name.replace("v_pk_", "v_").replace("fmac", "fma"), dialect)
    if opcode is None:
        raise Unsupported(f"the opcode {name}")
    count = len(opcode.sources)
    target, *tokens = statement.operands + statement.operands[:1] * ("fmac" in name)
    if name == "v_pk_mov_b32":
        chosen = statement.numbers("op_sel", 2)
        statement.numbers("op_sel_hi", 2)
        low, high = ([_dword(token, "u32", half)] for token, half in zip(tokens, chosen, strict=True))
    else:
        low, high = (
            [
                _element(token, slot.kind, half, negated)
                for token, slot, half, negated in zip(
                    tokens,
                    opcode.sources,
                    statement.numbers(select, count, default),
                    statement.numbers(negate, count),
                    strict=True,
                )
            ]
            for select, default, negate in (("op_sel", 0, "neg_lo"), ("op_sel_hi", 1, "neg_hi"))
        )
    compute = clamped(opcode, name) if statement.flag("clamp") else opcode.compute
    dtype = DTYPES[opcode.results[0].kind]
    whole = f"u{16 * dtype.itemsize}"
    write = writer(target, whole)

    def half(convoy: Convoy, readers: list[Reader]) -> Array:
        return result_bits(convoy, compute(*[read(convoy) for read in readers]), dtype).astype(DTYPES[whole])

    def run(convoy: Convoy) -> None:
        write(convoy, half(convoy, low) | half(convoy, high) << 8 * dtype.itemsize)

    return Instruction(run, named_by(statement.operands))


def build_mixed(statement: Statement) -> Instruction:
    """`op_sel_hi` marks the sources that are halves, and `op_sel` says which half."""
    target, *tokens = statement.expect_operands(4)
    choices = zip(tokens, statement.numbers("op_sel_hi", 3), statement.numbers("op_sel", 3), strict=True)
    readers = [
        reader(token, "f16", _HALF[high]) if half else reader(token, "f32") for token, half, high in choices
    ]
    arithmetic = fma if statement.name.startswith("v_fma") else multiply_then_add
    opcode = replace(
        OPCODES["v_fma_f32"], compute=lambda *sources: arithmetic(*(s.astype("f4") for s in sources))
    )
    compute = clamped(opcode, statement.name) if statement.flag("clamp") else opcode.compute
    if statement.name.endswith("_f32"):
        write = writer(target, "f32")
    else:
        write = writer(target, "f16", Placement(_HALF["mixhi" in statement.name], "UNUSED_PRESERVE"))
    touched = named_by(statement.operands)
    return Instruction(effect_of(Operation(readers, compute, [write], touched)), touched)
