"""What a row of the table of operations says, and short ways to write one."""

from dataclasses import dataclass
from enum import Enum, auto

# Patterns for the suffix of a result's type.
_LANES = r"(v\d+)?"
ANY = ".*"
BOOL = _LANES + "i1"
BITS = _LANES + r"i\d+"
INT = _LANES + r"i(?!1$)\d+"
INT_TO_64 = _LANES + r"i([2-9]|[1-5]\d|6[0-4])"
FLOAT = _LANES + r"b?f\d+"
SHORT_FLOAT = _LANES + "(f16|bf16|f32)"
SCALAR = r"[^v].*"
SCALAR_BITS = r"i\d+"
SCALAR_FLOAT = r"b?f\d+"
VECTOR = "v.*"


class Range(Enum):
    """What is known of a float result."""

    MOVED = auto()
    """It has the bits of an operand, but for the sign."""
    ROUNDED = auto()
    """It is near an operand, and a NaN only if an operand is."""
    SUMMED = auto()
    """It is made of sums and products, and no NaN if the operands are finite."""
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Operation:
    """One instruction, or one call of an intrinsic."""

    name: str
    results: str
    """A pattern for the suffixes of the types that it can give."""
    operands: tuple[str, ...]
    """Each is a type, perhaps with a role of `roles.py` after a colon.

    The type is a suffix, or a letter that goes by the result's type. `T` is that type, `E` its element, `V`
    a vector of that element, and `S` another type of its size. These have its number of lanes: `B` of
    `i1`, `I` of any integer, `J` of one of up to 64 bits, `F` of any float, `K` of `i32`, and `N` and `W`
    of a narrower and a wider element. `M` is a mask that shuffles two `V`.
    """
    text: str
    """The instruction, or `@` and the intrinsic. It is formatted with the operands, `T` and `flags`."""
    range: Range = Range.UNKNOWN
    is_inexact: bool = False
    member: int | None = None
    """Which of the two members of `pair` is the result."""
    pair: str = ""
    metadata: str = ""
    """What follows a call."""
    probe: str = ""
    """What the chip and the compilers must have."""


def instructions(names: str, results: str, operands: str = "T T", **more: object) -> list[Operation]:
    """Binary instructions. A name such as `add_nuw` stands for `add nuw`."""
    return rows(names, results, operands, "NAME {flags}{0}, {1.name}", **more)


def casts(names: str, results: str, operand: str, **more: object) -> list[Operation]:
    return rows(names, results, operand, "NAME {0} to {T}", **more)


def intrinsics(
    names: str, results: str, operands: str, spelling: str = "NAME.{T.suffix}", **more: object
) -> list[Operation]:
    """Calls. A name such as `uadd_sat` stands for `uadd.sat`."""
    return rows(names, results, operands, "@" + spelling, **more)


def rows(names: str, results: str, operands: str, text: str, **more: object) -> list[Operation]:
    """An operation for each name, which takes the place of NAME in the text, up to any two underscores."""
    joint = "." if text.startswith("@") else " "
    return [
        Operation(
            name,
            results,
            tuple(operands.split()),
            text.replace("NAME", name.partition("__")[0].replace("_", joint)),
            **more,  # type: ignore[arg-type]
        )
        for name in names.split()
    ]
