"""Statements that steer the scheduler, and barriers other than the plain one."""

from generators.builder.addressing import load, store
from generators.builder.body import Body
from generators.builder.memory import Permutation, Sharing, SharingRule
from generators.builder.operands import operand
from generators.builder.phases import pick_phase
from generators.builder.results import deliver_owed
from generators.builder.tiles import new_tile
from generators.builder.values import I16, I32, Type, Value, lowest_bit
from generators.probes import probe
from generators.shapes.accesses import interleaved, loads
from generators.shapes.control import MAX_DEPTH, inner, statements
from kernel.targets import Feature

PROBES = {
    "sched_group_barrier": probe("void @llvm.amdgcn.sched.group.barrier(i32 256, i32 1, i32 0)"),
    "iglp": probe("void @llvm.amdgcn.iglp.opt(i32 1)"),
    # An LLVM without strategies 2 and 3 crashes on them, which a probe does not count. `maximumnum` is newer.
    "iglp_exp": probe("float @llvm.maximumnum.f32(float, float)"),
    "s_nop": probe("void @llvm.amdgcn.s.nop(i16 0)"),
    "split_barrier": probe(
        "void @llvm.amdgcn.s.barrier.signal(i32 -1)",
        "void @llvm.amdgcn.s.barrier.wait(i16 -1)",
        needs=Feature.GFX12_INSTS,
    ),
}
# Masks of instructions: ALU, VALU, SALU, vector memory with its reads and writes, and the same for DS.
_CLASSES = (0x1, 0x2, 0x4, 0x10, 0x20, 0x40, 0x80, 0x100, 0x200)


def _call(body: Body, name: str, *numbers: int, type: Type = I32) -> None:
    body.intrinsic("void", f"amdgcn.{name}", *(Value(str(number), type) for number in numbers))


def _hint(body: Body) -> None:
    pick = body.pick
    match pick.below(6):
        case 0:
            _call(body, "s.setprio", pick.below(4), type=I16)
        case 1:
            _call(body, "s.sleep", pick.below(3))
        case 2 if pick.has("s_nop"):
            _call(body, "s.nop", pick.below(8), type=I16)
        case 3:
            body.do('call void asm sideeffect "", "~{memory}"()')
        case 4:
            body.owe(Value(body.emit(f'call i32 asm sideeffect "", "=v,0"({operand(body, I32)})'), I32))
        case _:
            _call(body, "sched.barrier", pick.one_of((0, 0, *_CLASSES)))


def interleave(body: Body) -> None:
    """Asks for a strategy that interleaves matrix instructions with others, unless the block has one.

    LLVM allows only one `iglp.opt` in a scheduling region, and the reference does not check that.
    """
    strategy = body.pick.one_of((0, 1, 2, 2, 3) if body.pick.has("iglp_exp") else (0, 1))
    if body.block not in body.interleaved_blocks:
        body.interleaved_blocks.add(body.block)
        _call(body, "iglp.opt", strategy)


def hints(body: Body) -> None:
    """Accesses among hints."""
    if body.unit.interleaves:
        interleave(body)
        return interleaved(body)
    _hint(body)
    interleaved(body)
    if body.pick.has("sched_group_barrier") and body.maybe("scheduling_groups"):
        for _ in range(body.pick.between(1, 4)):
            _call(body, "sched.group.barrier", body.pick.one_of(_CLASSES), body.pick.between(1, 3), 0)
    else:
        _hint(body)
    return None


def split_barrier(body: Body) -> None:
    """A barrier in two halves, with work between them on the memory that does not change hands."""
    if not body.context.together:
        return loads(body)
    phase = pick_phase(body)
    body.do('fence syncscope("workgroup") release')
    _call(body, "s.barrier.signal", -1)
    if body.context.depth < MAX_DEPTH:
        changing = [region for region, rule in phase.rules.items() if rule != body.phase.rules[region]]
        body.phase = body.phase.changed(dict.fromkeys(changing, SharingRule(Sharing.CLOSED)))
        with body.scope(inner(body, uniform=False)):
            mark = len(body.values)
            statements(body, 0, 2)
            deliver_owed(body, mark)
    _call(body, "s.barrier.wait", -1, type=I16)
    body.do('fence syncscope("workgroup") acquire')
    body.phase = phase
    return None


def wave_exchange(body: Body) -> None:
    """Lanes of one wave swap values through LDS, with only the wave's barrier between."""
    tile = new_tile(body, 4, 1) if body.context.together else None
    if tile is None:
        return loads(body)
    fenced = body.maybe("wave_fences")

    def barrier() -> None:
        if fenced:
            body.do('fence syncscope("wavefront") release')
        _call(body, "wave.barrier")
        if fenced:
            body.do('fence syncscope("wavefront") acquire')

    for _ in range(body.pick.between(1, 2)):
        store(body, tile.slot(body, 0), 0, operand(body, I32))
        barrier()
        partner = Permutation("xor", body.pick.one_of((1, 16, 31, 5)) % lowest_bit(body.unit.items, 32))
        body.owe(load(body, tile.slot(body, 0, partner), 0, I32))
        barrier()
    return None
