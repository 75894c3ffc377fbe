"""Register pressure of each kind around control flow, so that spills and reloads land in the middle of it."""

from generators.builder.body import Body
from generators.builder.operands import scalar
from generators.builder.values import Value, integer, pick_constant
from generators.builder.waves import wave_uniform
from generators.operations.leaves import fresh_leaf, hand_over
from generators.operations.roles import binary
from generators.operations.terms import Term, TermType, term_type
from generators.shapes.calls import convergent_call
from kernel.targets import Feature

_NARROW = ("i32", "i64", "i1", "i16", "v2i16", "v3i32")
_WIDE = ("v4i32", "v8i32", "v16i32", "v5i32", "v2i64")
_AROUND = ("graph", "graph", "graph", "loop", "branch", "expression", "call")
# The registers below the first are the ABI's, or hold arguments. s32 to s34 address the stack.
_CLOBBERED = {"v": range(4, 40), "s": range(36, 96), "a": range(32)}


def _banks(body: Body) -> str:
    return "vsa" if body.unit.target.has(Feature.MAI_INSTS) else "vs"


def clobber(body: Body) -> None:
    """Empty inline assembly that overwrites a run of registers, out of which live values must move."""
    bank = body.pick.one_of(_banks(body))
    registers = _CLOBBERED[bank][body.pick.one_of((0, 0, 1, 7)) :: body.pick.one_of((1, 1, 2, 5))]
    body.do(f'call void asm sideeffect "", "{",".join(f"~{{{bank}{each}}}" for each in registers)}"()')


def _scalars(body: Body, type: TermType) -> Term:
    """Words that are certain to be in SGPRs, which those of a uniform load are not."""
    word = wave_uniform(body, body.binary("xor", scalar(body), body.item))
    words = type.layout.size // 4
    if words > 1:
        vector = integer(32, words)
        first = body.emit(f"insertelement {vector} zeroinitializer, {word}, i32 0")
        word = Value(
            body.emit(f"shufflevector {vector} {first}, {vector} {first}, {vector} zeroinitializer"), vector
        )
        word = body.binary("xor", word, pick_constant(body.pick, vector))
    return Term(body.cast("bitcast", word, type.layout).name, type)


def _live_value(body: Body, type: TermType, bank: str) -> Term:
    """A value in registers of that bank, from where it can neither sink nor be computed again."""
    if type.layout.size < 4:
        return fresh_leaf(body, type, uniform=False)
    term = _scalars(body, type) if bank == "s" else fresh_leaf(body, type, uniform=False)
    return Term(body.emit(f'call {type} asm sideeffect "", "={bank},0"({term})'), type)


def _live_values(body: Body, bank: str) -> list[list[Term]]:
    """Some values of one type and more of another, which together take about all that the bank has."""
    registers = body.pick.between(60, 120) if bank == "s" else body.pick.between(30, 70)
    narrow, wide = (term_type(body.pick.one_of(types)) for types in (_NARROW, _WIDE))
    counts = {narrow: body.pick.between(2, 8), wide: 4 * registers // wide.layout.size}
    return [[_live_value(body, type, bank) for _ in range(count)] for type, count in counts.items()]


def spills(body: Body) -> None:
    """Keeps more values alive across a statement than the kernel has registers of one or two banks."""
    if body.context.depth:
        return clobber(body)
    if body.maybe("spills_in_function"):
        return convergent_call(body, _under_pressure)
    body.unit.attributes["amdgpu-num-vgpr"] = str(body.pick.one_of((48, 64, 56)))
    return _under_pressure(body)


def _under_pressure(body: Body) -> None:
    banks = dict.fromkeys(body.pick.one_of(_banks(body)) for _ in range(2))
    live = [terms for bank in banks for terms in _live_values(body, bank)]
    shape = "matrix_product" if body.maybe("spills_around_matrix") else body.draw.one_of(_AROUND)
    body.unit.shapes[shape](body)
    for total, *rest in live:
        for position, term in enumerate(rest):
            total = binary(body, ("sub", "xor")[position % 2], total, term)
        hand_over(body, total)
