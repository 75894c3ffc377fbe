"""The lines of R600 assembly that a violation names."""

from simulator.rules import Rule, Violation


class Located:
    """Anything that stands on a line of the assembly. It prints as that line."""

    __slots__ = ()
    line: int
    text: str
    opcode: str

    def __str__(self) -> str:
        return f"`{self.text}` (line {self.line})"


def violation(rule: Rule, message: str, *culprits: Located, unverified: str = "") -> Violation:
    """A violation of the rule that names the culprits' lines."""
    return Violation(rule, message, tuple(culprit.line for culprit in culprits), unverified)
