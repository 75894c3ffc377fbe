"""The values of an assembly's `.set` symbols, which LLVM leaves to the assembler when a callee recurses."""

import re
from collections.abc import Mapping

_SYMBOL = re.compile(r"(?<![\w.$])[A-Za-z_.$][\w.$]*+(?!\()")
_SUM = re.compile(r"\d{1,10}(\+\d{1,10})*")
_INNERMOST = re.compile(r"(?:max|(?<!\w))\(([^()]*)\)")
_MAX_DEPTH = 100


class Symbols:
    """Works out sums and maxima, of which the size of a stack consists."""

    def __init__(self, definitions: Mapping[str, str]) -> None:
        self._definitions = definitions
        self._values: dict[str, str] = {}

    def fold(self, expression: str, depth: int = 0) -> str:
        """The expression as a decimal number, or as it was if it has other operators or unknown symbols."""
        if depth > _MAX_DEPTH or expression.count("(") > _MAX_DEPTH:
            return expression
        text = _SYMBOL.sub(lambda symbol: self._value(symbol[0], depth), expression.replace(" ", ""))
        text = f"({text})"
        while group := _INNERMOST.search(text):
            sums = group[1].split(",")
            if not all(map(_SUM.fullmatch, sums)):
                return expression
            greatest = max(sum(map(int, terms.split("+"))) for terms in sums)
            text = f"{text[: group.start()]}{greatest}{text[group.end() :]}"
        return text if text.isdecimal() else expression

    def _value(self, symbol: str, depth: int) -> str:
        if symbol not in self._values:
            # A symbol that is undefined, or defined by itself, keeps its name.
            self._values[symbol] = symbol
            value = self.fold(self._definitions.get(symbol, symbol), depth + 1)
            if value.isdecimal():
                self._values[symbol] = value
        return self._values[symbol]
