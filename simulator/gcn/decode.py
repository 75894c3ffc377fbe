"""From a line of assembly to its record. What is not modelled is refused by name."""

import re
from collections.abc import Mapping
from functools import lru_cache

from kernel.errors import Unsupported
from simulator import rules
from simulator.gcn import alu, control, lanes, matrix, memory_ops, packed, six_bits, transposed
from simulator.gcn.convoy import Convoy
from simulator.gcn.dialect import Dialect, Statement
from simulator.gcn.instruction import Builder, Instruction, Unit, unit_of
from simulator.gcn.legality import illegal_operand
from simulator.gcn.observers import observers_of
from simulator.gcn.table import Table

_ENCODED = re.compile(r"(.*?)(?:_(e32|e64|sdwa|dpp|e64_dpp))?")
_NO_MODIFIERS: Mapping[str, str] = {}

OPCODES: Table[Builder] = Table()
for _family in (alu, packed, six_bits, control, lanes, matrix, memory_ops, transposed):
    for _name, _chips, _builder in _family.BUILDERS:
        OPCODES.add({_chips: _name}, _builder)


@lru_cache(maxsize=30_000)
def decode(text: str, dialect: Dialect) -> Instruction:
    """Decodes one line of assembly.

    Raises Unsupported. An instruction that the chip cannot encode breaks its rule when it runs.
    """
    statement, chip = Statement(text), dialect.target.processor
    opcode, encoding, unit, build = _mnemonic(statement.name, chip)
    modifiers = dict(statement.modifiers) if statement.modifiers else _NO_MODIFIERS
    instruction = Instruction(opcode, encoding, unit, tuple(statement.operands), modifiers)
    # LLVM's printer marks these itself, and llc still exits with 0.
    if "/*Invalid register" in text:
        return _breaking(instruction, rules.ILLEGAL_OPERAND, "{0} has an operand that it cannot take")
    if build is None:
        if opcode not in OPCODES.rows:
            raise Unsupported(f"the opcode {statement.name}")
        return _breaking(instruction, rules.ILLEGAL_OPCODE, f"{{0}} is not an instruction of {chip}")
    if reason := illegal_operand(instruction, dialect.target):
        return _breaking(instruction, rules.ILLEGAL_OPERAND, f"{{0}} cannot be encoded for {chip}: {reason}")
    behaviour = build(statement, dialect)
    if statement.modifiers:
        raise Unsupported(f"the modifier {next(iter(statement.modifiers))} on {statement.name}")
    instruction.run, instruction.reads, instruction.writes, instruction.behind_vector_loads = behaviour
    instruction.touched = behaviour.reads | behaviour.writes
    instruction.observers = observers_of(instruction, dialect)
    return instruction


def opcode_and_encoding(name: str) -> tuple[str, str]:
    """The two parts of a mnemonic. The encoding is empty where it names none."""
    parts = _ENCODED.fullmatch(name)
    assert parts
    return parts[1], parts[2] or ""


@lru_cache(maxsize=16384)
def _mnemonic(name: str, chip: str) -> tuple[str, str, Unit, Builder | None]:
    """Its opcode, encoding and unit, and its builder if the chip has it."""
    opcode, encoding = opcode_and_encoding(name)
    return opcode, encoding, unit_of(opcode), OPCODES.on(chip, opcode)


def _breaking(instruction: Instruction, rule: rules.Rule, message: str) -> Instruction:
    def run(convoy: Convoy) -> None:
        raise rules.halt(rule, message, convoy.line)

    instruction.run = run
    return instruction
