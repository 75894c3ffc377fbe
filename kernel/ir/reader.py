"""Reads LLVM IR text, as LLVM 15 to 24 write it. Comments below the header and debug records are dropped."""

import re

from kernel.ir.instructions import InstructionReader
from kernel.ir.model import TERMINATORS, Block, Function, Module, Parameter, Variable
from kernel.ir.tokens import END
from kernel.ir.types import VOID, Type
from kernel.ir.values import Local
from kernel.ir.verify import verify_flow, verify_operands

_DIRECTIVES = frozenset(("target", "source_filename", "module", "uselistorder", "uselistorder_bb"))
_LEADING_COMMENTS = re.compile(r"(?:\s*;.*)*")


def read_module(text: str) -> Module:
    """Reads IR text. Raises Unreadable, InvalidCase or Unsupported, each with the line."""
    return _ModuleReader(text).read(leading_comments(text))


def leading_comments(text: str) -> list[str]:
    """The comment lines on top of the text."""
    found = _LEADING_COMMENTS.match(text)
    assert found
    return [line.strip() for line in found[0].split("\n") if line.strip()]


class _ModuleReader(InstructionReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._module = Module()
        self._aliases: set[str] = set()
        self._next_number = 0

    def read(self, comments: list[str]) -> Module:
        module = self._module
        module.comments = comments
        while (token := self.peek()) is not END:
            start = self.at
            if token in ("define", "declare"):
                self._function()
            elif token[0] == "@":
                self._variable()
            elif token[0] == "%" and token in self.type_definitions:
                module.types[token] = self.named_type(token)
                self.at += 3
                self.type()
            elif self.accept("attributes"):
                name = self.name("#")
                self.expect("=")
                self.expect("{")
                start = self.at
                while self.peek() != "}":
                    self.skip()
                module.attribute_groups[name] = self.text_from(start)
                self.expect("}")
            elif token[0] == "!" and self.peek(1) == "=":
                self.at += 2
                module.metadata[token] = self.rest_of_line()
            elif token in _DIRECTIVES or token[0] in "$^":
                self._directive(start)
            else:
                raise self.expected("a function, a variable or another definition")
        self._check_globals()
        return module

    def _directive(self, start: int) -> None:
        self.take()
        self.rest_of_line()
        self._module.directives.append(self.text_from(start))

    def _check_globals(self) -> None:
        for reference, line in self.global_uses.items():
            variable = self._module.variables.get(reference.name)
            if variable and variable.address != reference:
                raise self.error(f"{reference.name} is {variable.address.type}, not {reference.type}", line)
            if not self._is_defined(reference.name):
                raise self.error(f"{reference.name} is not defined", line)

    def _is_defined(self, name: str) -> bool:
        return name in self._module.variables or name in self._module.functions or name in self._aliases

    def _new_global(self) -> str:
        if self._is_defined(self.peek()):
            raise self.error(f"{self.peek()} is defined twice")
        return self.name("@")

    def _variable(self) -> None:
        start = self.at
        variable = Variable(self._new_global(), VOID, line=self.lines[start])
        self.expect("=")
        variable.prefix = self.rest_of_line(
            ("addrspace", "externally_initialized", "global", "constant", "alias", "ifunc")
        )
        if self.peek() in ("alias", "ifunc"):
            self._aliases.add(variable.name)
            self._directive(start)
            return
        variable.space = self.address_space()
        variable.externally_initialized = self.accept("externally_initialized")
        variable.constant = self.one_of(("global", "constant"), "'global' or 'constant'") == "constant"
        variable.type = self.type()
        if {"external", "extern_weak"}.isdisjoint(variable.prefix.split()):
            variable.initializer = self.value(variable.type)
            for name, line in self.awaited.items():
                raise self.error(f"{name} is no constant", line)
        while self.accept(","):
            if self.peek() == "align":
                variable.align = self.alignment()
            elif self.peek()[0] == "!":
                self.attachment(variable.metadata)
            else:
                variable.properties += (self.rest_of_line((",",)),)
        while self.peek()[0] == "#":
            self.take()
        self._module.variables[variable.name] = variable

    def _function(self) -> None:
        line = self.lines[self.at]
        has_body = self.take() == "define"
        while self.peek()[0] == "!":
            self.attachment({})
        prefix, return_type = self.text_before_type(), self.type()
        function = Function(self._new_global(), return_type, prefix=prefix, line=line)
        self._module.functions[function.name] = function
        self._next_number = 0
        self.expect("(")
        parameters = self.listed(self._parameter, ")")
        function.parameters = [parameter for parameter in parameters if parameter]
        function.variadic = None in parameters
        if has_body:
            start = self.at
            while self.peek() != "{" or self.peek(-1) == "!":
                self.skip()
            function.suffix = self.text_from(start)
            self.expect("{")
            self._body(function)
        else:
            function.suffix = self.rest_of_line()
        self.locals = {}

    def _parameter(self) -> Parameter | None:
        if self.accept("..."):
            return None
        line, type_, pointee = self.lines[self.at], self.type(), None
        start = self.at
        while self.peek() not in (",", ")") and self.peek()[0] != "%":
            if self.accept("byref") or self.accept("byval"):
                self.expect("(")
                pointee = self.type()
                self.expect(")")
            else:
                self.skip()
        attributes = self.text_from(start)
        name = self._numbered(self.take() if self.peek()[0] == "%" else None)
        self._define(name, type_, line)
        return Parameter(type_, name, attributes, pointee)

    def _numbered(self, name: str | None) -> str:
        """Gives the next number to what has no name."""
        name = name or f"%{self._next_number}"
        if name[1:].isdecimal():
            self._next_number = int(name[1:21]) + 1
        return name

    def _define(self, name: str, type_: Type, line: int) -> None:
        used = self.locals.get(name)
        if used is None:
            self.locals[name] = Local(type_, name)
        elif name not in self.awaited:
            raise self.error(f"{name} is defined twice", line)
        elif used.type != type_:
            raise self.error(f"{name} is {type_}, not {used.type}", self.awaited[name])
        else:
            del self.awaited[name]

    def _body(self, function: Function) -> None:
        while not function.blocks or not self.accept("}"):
            line = self.lines[self.at]
            block = Block(self._numbered(f"%{self.take()[:-1]}" if self.peek()[-1] == ":" else None))
            self._define(block.name, VOID, line)
            function.blocks.append(block)
            self._block(block)
        for name, line in self.awaited.items():
            raise self.error(f"{name} is not defined", line)
        verify_flow(function)

    def _block(self, block: Block) -> None:
        while True:
            if self.tokens[self.at][0] == "#":
                self.take()
                self.skip()
                continue
            instruction = self.instruction()
            verify_operands(instruction)
            if instruction.name or instruction.type != VOID:
                if instruction.type == VOID:
                    raise self.error(
                        f"{instruction.name} names an instruction without a result", instruction.line
                    )
                instruction.name = self._numbered(instruction.name)
                self._define(instruction.name, instruction.type, instruction.line)
            elif (instruction.callee_name or "").startswith("@llvm.dbg."):
                continue
            block.instructions.append(instruction)
            if instruction.opcode in TERMINATORS:
                return
