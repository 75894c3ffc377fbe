"""Writes a module as text, in the oldest spelling that says the same, so that every release can read it."""

import re
import struct
from collections.abc import Iterable

from kernel.ir.model import (
    CAST_OPCODES,
    FLOAT_OPCODES,
    INTEGER_OPCODES,
    Function,
    Instruction,
    Module,
    Variable,
)
from kernel.ir.types import ArrayType, FloatType, IntType, OtherType, PointerType, StructType, Type
from kernel.ir.values import (
    Aggregate,
    ConstantExpression,
    FloatConstant,
    GlobalRef,
    IntConstant,
    Keyword,
    Local,
    Value,
)

_ONE_TYPE = INTEGER_OPCODES | FLOAT_OPCODES | {"icmp", "fcmp"}


def write_module(module: Module) -> str:
    sections = [
        module.comments,
        module.directives,
        [f"{name} = type {_type_body(type_)}" for name, type_ in module.types.items()],
        [_variable(variable) for variable in module.variables.values()],
        *([_function(function)] for function in module.functions.values() if function.blocks),
        [_function(function) for function in module.functions.values() if not function.blocks],
        [f"attributes {name} = {{ {text} }}" for name, text in module.attribute_groups.items()],
        [f"{name} = {text}" for name, text in module.metadata.items()],
    ]
    text = "\n\n".join("\n".join(section) for section in sections if section) + "\n"
    functions = sorted(module.functions.values(), key=lambda function: not function.blocks)
    return _renumbered(text, [*module.variables, *(function.name for function in functions)])


def write_instruction(instruction: Instruction) -> str:
    tail = [flag for flag in instruction.flags if flag.endswith("tail")]
    text = _words(
        instruction.name and f"{instruction.name} =",
        *tail,
        instruction.opcode,
        *(flag for flag in instruction.flags if flag not in tail),
        instruction.predicate,
        _operands(instruction),
        instruction.scope is not None and f'syncscope("{instruction.scope}")',
        *instruction.orderings,
    )
    if instruction.align:
        text += f", align {instruction.align}"
    if (
        instruction.opcode == "alloca"
        and isinstance(instruction.type, PointerType)
        and instruction.type.space
    ):
        text += f", addrspace({instruction.type.space})"
    return text + _attachments(instruction.metadata)


def write_value(value: Value) -> str:
    """The text of a value, without its type."""
    match value:
        case Local() | GlobalRef():
            return value.name
        case IntConstant(IntType(1)):
            return "true" if value.value & 1 else "false"
        case IntConstant(IntType(bits)):
            half = 1 << (bits - 1)
            return str((value.value + half) % (2 * half) - half)
        case FloatConstant(FloatType(name)):
            return _float(name, value.bits)
        case Keyword():
            return value.word
        case Aggregate(StructType(packed=packed)):
            braced = f"{{ {_typed(value.elements)} }}"
            return f"<{braced}>" if packed else braced
        case Aggregate():
            return ("[{}]" if isinstance(value.type, ArrayType) else "<{}>").format(_typed(value.elements))
        case ConstantExpression():
            stepped = f"{value.source_type}, " if value.source_type else ""
            result = f" to {value.type}" if value.opcode in CAST_OPCODES else ""
            operands = f"({stepped}{_typed(value.operands)}{result})"
            return _words(value.opcode, *value.flags, value.predicate, operands)
        case IntConstant() | FloatConstant():
            raise ValueError(f"{value} has the wrong kind of type")
    return value.text


def _float(name: str, bits: int) -> str:
    if name in ("half", "bfloat"):
        return f"0x{'H' if name == 'half' else 'R'}{bits:04X}"
    (number,) = struct.unpack(
        "<f" if name == "float" else "<d", bits.to_bytes(FloatType(name).bits // 8, "little")
    )
    if float(f"{number:e}") == number and abs(number) != float("inf"):
        return f"{number:e}"
    if name == "float" and number != number:
        return f"0x{((bits >> 31) << 63) | (0x7FF << 52) | ((bits & 0x7FFFFF) << 29):016X}"
    return f"0x{bits:016X}" if name == "double" else "0x" + struct.pack(">d", number).hex().upper()


def _words(*words: str | bool | None) -> str:
    return " ".join([word for word in words if isinstance(word, str) and word])


def _typed(values: Iterable[Value]) -> str:
    return ", ".join([f"{value.type} {write_value(value)}" for value in values])


def _attachments(metadata: dict[str, str]) -> str:
    return "".join([f", {kind} {node}" for kind, node in metadata.items()])


def _operands(instruction: Instruction) -> str:
    opcode, operands, labels = instruction.opcode, instruction.operands, instruction.labels
    if opcode in _ONE_TYPE:
        return f"{_typed(operands[:1])}, {write_value(operands[1])}"
    if opcode in CAST_OPCODES:
        return f"{_typed(operands)} to {instruction.type}"
    if opcode == "load":
        return f"{instruction.type}, {_typed(operands)}"
    if opcode == "phi":
        pairs = (f"[ {write_value(value)}, {label} ]" for value, label in zip(operands, labels, strict=True))
        return f"{instruction.type} {', '.join(pairs)}"
    if opcode == "switch":
        cases = zip(operands[1:], labels[1:], strict=True)
        table = "".join(f"\n    {_typed([value])}, label {label}" for value, label in cases)
        return f"{_typed(operands[:1])}, label {labels[0]} [{table}\n  ]"
    if instruction.callee is not None:
        attributes = instruction.operand_attributes or ("",) * len(operands)
        arguments = ", ".join(
            _words(str(value.type), text, write_value(value))
            for value, text in zip(operands, attributes, strict=True)
        )
        call = f"{instruction.type} {write_value(instruction.callee)}({arguments})"
        return _words(instruction.prefix, call, instruction.suffix)
    if opcode == "ret" and not operands:
        return "void"
    parts = [
        str(instruction.source_type or ""),
        _typed(operands),
        *map(str, instruction.indices),
        *(f"label {label}" for label in labels),
    ]
    return ", ".join(filter(None, parts))


def _type_body(type_: Type) -> str:
    if isinstance(type_, OtherType):
        return "opaque"
    return type_.body if isinstance(type_, StructType) else str(type_)


def _variable(variable: Variable) -> str:
    head = _words(
        f"{variable.name} =",
        variable.prefix,
        variable.space != 0 and f"addrspace({variable.space})",
        variable.externally_initialized and "externally_initialized",
        "constant" if variable.constant else "global",
        str(variable.type),
        None if variable.initializer is None else write_value(variable.initializer),
    )
    align = [f"align {variable.align}"] if variable.align else []
    return ", ".join([head, *variable.properties, *align]) + _attachments(variable.metadata)


def _function(function: Function) -> str:
    parameters = [
        _words(str(parameter.type), parameter.attributes, bool(function.blocks) and parameter.name)
        for parameter in function.parameters
    ] + ["..."] * function.variadic
    signature = f"{function.return_type} {function.name}({', '.join(parameters)})"
    if not function.blocks:
        return _words("declare", function.prefix, signature, function.suffix)
    lines = [_words("define", function.prefix, signature, function.suffix, "{")]
    names = [parameter.name for parameter in function.parameters]
    for block in function.blocks:
        if block is not function.blocks[0]:
            lines += ["", f"{block.name}:"]
        elif not block.name[1:].isdecimal():
            lines.append(f"{block.name}:")
        lines += ["  " + write_instruction(instruction) for instruction in block.instructions]
        names += [block.name, *(instruction.name for instruction in block.instructions if instruction.name)]
    # Labels keep their sigil until they are renumbered.
    return _renumbered("\n".join([*lines, "}"]), names).replace("\n%", "\n")


def _renumbered(text: str, names: list[str]) -> str:
    """Old releases demand that numbered names count up from 0 in the order of their definitions."""
    numbered = [name for name in names if name[1:].isdecimal()]
    changes = {old: new for index, old in enumerate(numbered) if old != (new := f"{old[0]}{index}")}
    if not changes:
        return text
    return re.sub(r'"[^"\n]*"|;.*|[%@]\d+\b', lambda found: changes.get(found[0], found[0]), text)
