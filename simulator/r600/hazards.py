"""How the machine reports a broken rule."""

from simulator.runs import Kind, Violation


class Broken(Exception):
    """Stops the machine at a hazard."""

    def __init__(self, violation: Violation) -> None:
        super().__init__(violation.detail)
        self.violation = violation


class Located:
    """Anything that stands on a line of the assembly. It prints as that line."""

    __slots__ = ()
    line: int
    text: str
    opcode: str

    def __str__(self) -> str:
        return f"`{self.text}` (line {self.line})"


def violation(kind: Kind, rule: str, detail: str, *culprits: Located, verified: bool = True) -> Violation:
    caveat = "" if verified else "; this hardware rule is unverified"
    return Violation(kind, rule, detail + caveat, tuple(culprit.line for culprit in culprits))
