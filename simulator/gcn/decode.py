"""From a line of assembly to something that runs. What is not modelled is refused by name."""

from functools import lru_cache

from kernel.errors import Unsupported
from simulator import rules
from simulator.gcn import alu, control, lanes, memory_ops, packed
from simulator.gcn.convoy import Convoy, Instruction
from simulator.gcn.dialect import Dialect, Statement

_MIXED = frozenset(
    f"v_{how}_{form}" for how in ("fma", "mad") for form in ("mix_f32", "mixlo_f16", "mixhi_f16")
)


def _cannot_be_encoded(convoy: Convoy) -> None:
    raise rules.halt(rules.ILLEGAL_OPERAND, "{0} has an operand that it cannot take", convoy.line)


@lru_cache(maxsize=30_000)
def decode(text: str, dialect: Dialect) -> Instruction:
    # LLVM's printer marks these itself, and llc still exits with 0.
    if "/*Invalid register" in text:
        return Instruction(_cannot_be_encoded)
    if text.startswith("v_dual_"):
        return alu.build_dual(text, dialect)
    statement = Statement(text)
    name = statement.name
    if opcode := alu.opcode_of(statement, dialect):
        instruction = alu.build_alu(statement, opcode, dialect)
    elif name in control.NAMES:
        instruction = control.build_control(statement, dialect)
    elif name in lanes.NAMES:
        instruction = lanes.build_lane_move(statement, dialect)
    elif name.startswith(memory_ops.PREFIXES):
        instruction = memory_ops.build_memory(statement, dialect)
    elif name.startswith("v_pk_"):
        instruction = packed.build_packed(statement, dialect)
    elif name in _MIXED:
        instruction = packed.build_mixed(statement)
    else:
        raise Unsupported(f"the opcode {name}")
    if statement.modifiers:
        raise Unsupported(f"the modifier {next(iter(statement.modifiers))} on {name}")
    return instruction
