"""Branches, calls, barriers, waits and the hardware's mode registers."""

import re
from collections.abc import Callable

import numpy as np

from kernel.assembly import END_OF_FUNCTION
from kernel.errors import Unsupported
from simulator import rules
from simulator.gcn.convoy import Array, Convoy, Effect, Instruction
from simulator.gcn.dialect import Dialect, Statement
from simulator.gcn.image import CODE_BASE
from simulator.gcn.operands import reader, writer
from simulator.gcn.registers import EXEC, FLAT_SCRATCH, M0, SCC, VCC, named_by
from simulator.gcn.spaces import PRIVATE_APERTURE, SHARED_APERTURE
from simulator.gcn.waits import InFlight, Queue
from simulator.rules import halt

Builder = Callable[[Statement, Dialect], Effect]

_COUNT = re.compile(r"(\w+)\((\d+)\)")
_QUEUES = {
    "vmcnt": (Queue.LOAD,),
    "loadcnt": (Queue.LOAD,),
    "vscnt": (Queue.STORE,),
    "storecnt": (Queue.STORE,),
    "lgkmcnt": (Queue.DS, Queue.SCALAR),
    "dscnt": (Queue.DS,),
    "kmcnt": (Queue.SCALAR,),
    "expcnt": (),
    "samplecnt": (),
    "bvhcnt": (),
}
_CONDITIONS: dict[str, Callable[[Convoy], Array]] = {
    "scc1": lambda convoy: convoy.registers[SCC],
    "scc0": lambda convoy: ~convoy.registers[SCC],
    "vccnz": lambda convoy: convoy.mask_word(VCC) != 0,
    "vccz": lambda convoy: convoy.mask_word(VCC) == 0,
    "execnz": lambda convoy: convoy.mask_word(EXEC) != 0,
    "execz": lambda convoy: convoy.mask_word(EXEC) == 0,
}
_HARDWARE_REGISTER = re.compile(r"hwreg\(HW_REG_(?:WAVE_)?(\w+)(?:, (\d+), (\d+))?\)")

# Timing hints and cache control. Neither pipelines nor caches are modelled.
_WITHOUT_EFFECT = (
    *("s_nop", "v_nop", "s_clause", "s_delay_alu", "s_wait_alu", "s_waitcnt_depctr", "s_sleep", "s_setprio"),
    *("s_inst_prefetch", "s_set_inst_prefetch_distance", "s_dcache_wb", "s_dcache_inv"),
    *("buffer_wbinvl1", "buffer_wbinvl1_vol", "buffer_gl0_inv", "buffer_gl1_inv"),
)
_COUNTED_CACHE_CONTROL = {"global_wb": Queue.STORE} | dict.fromkeys(
    ("global_inv", "buffer_inv", "buffer_invl2", "buffer_wbl2"), Queue.LOAD
)


def _nothing(statement: Statement, dialect: Dialect) -> Effect:
    return lambda convoy: None


def _message(statement: Statement, dialect: Dialect) -> Effect:
    if statement.rest != "sendmsg(MSG_DEALLOC_VGPRS)":
        raise Unsupported(f"s_sendmsg {statement.rest}")
    return lambda convoy: None


def _cache_control(statement: Statement, dialect: Dialect) -> Effect:
    queue = _COUNTED_CACHE_CONTROL[statement.name]
    return lambda convoy: convoy.issue(queue, InFlight(0, convoy.line))


def _largest_counts(dialect: Dialect) -> dict[str, int]:
    """What `s_waitcnt` encodes for a counter that it does not name. That still ends the oldest operations."""
    return {"vmcnt": 15 if dialect.generation == 8 else 63, "lgkmcnt": 15 if dialect.generation < 10 else 63}


def _wait(statement: Statement, dialect: Dialect) -> Effect:
    counters = statement.name.split("_")[2:]
    if not counters:
        spelling = "vmcnt(0) lgkmcnt(0)" if statement.rest == "0" else statement.rest
        counts = [(counter, int(count)) for counter, count in _COUNT.findall(spelling)]
    elif statement.operands[:-1] in ([], ["null"]):
        value = int(statement.operands[-1], 0)
        counts = list(zip(counters, divmod(value, 256) if len(counters) == 2 else [value], strict=True))
    else:
        counts = []
    if not counts or any(counter not in _QUEUES for counter, _ in counts):
        raise Unsupported(f"{statement.name} {statement.rest}")
    if not counters:
        counts = list((_largest_counts(dialect) | dict(counts)).items())
    limits = [(queue, count) for counter, count in counts for queue in _QUEUES[counter]]

    def run(convoy: Convoy) -> None:
        for queue, count in limits:
            convoy.waits.wait(queue, count)

    return run


def _branch(statement: Statement, dialect: Dialect) -> Effect:
    label = statement.rest
    condition = _CONDITIONS.get(statement.name.removeprefix("s_cbranch_"))

    def run(convoy: Convoy) -> None:
        if condition is None or convoy.agreed(condition(convoy)):
            _go(convoy, convoy.env.image.address_of(label))

    return run


def _go(convoy: Convoy, address: int) -> None:
    index = convoy.env.image.instruction_at(address)
    if index is None:
        raise halt(rules.WILD_JUMP, f"{{0}} jumps to {address:#x}, where there is no code", convoy.line)
    convoy.pc = index


def _jump(statement: Statement, dialect: Dialect) -> Effect:
    *links, source = statement.operands
    read, link = reader(source, "u64"), writer(links[0] if links else "null", "u64")

    def run(convoy: Convoy) -> None:
        address = convoy.agreed(read(convoy))
        link(convoy, np.array([[CODE_BASE + 4 * convoy.pc]], np.uint64))
        _go(convoy, address)

    return run


def _get_pc(statement: Statement, dialect: Dialect) -> Effect:
    write, origin = writer(statement.rest, "u64"), np.zeros((1, 1), np.uint64)
    return lambda convoy: write(convoy, origin)


def _end(convoy: Convoy) -> bool:
    convoy.ended = True
    return True


def _trap(convoy: Convoy) -> None:
    raise halt(rules.TRAP, "{0} runs, though the source does not trap", convoy.line)


def _overrun(convoy: Convoy) -> None:
    raise halt(rules.WILD_JUMP, "the code runs past the end of its function", convoy.line)


def _split_barrier(statement: Statement, dialect: Dialect) -> Effect:
    if statement.rest != "-1":
        raise Unsupported("a named barrier")

    def signal(convoy: Convoy) -> None:
        convoy.at_signal = convoy.waits.copy()

    def wait(convoy: Convoy) -> bool:
        if convoy.at_signal is None and convoy.env.waves.per_group > 1:
            raise halt(rules.LONE_BARRIER_WAIT, "{0} waits, but its wave has not signalled", convoy.line)
        return True

    return signal if statement.name == "s_barrier_signal" else wait


def _hardware_field(statement: Statement) -> tuple[str, int, int]:
    match = _HARDWARE_REGISTER.search(statement.rest)
    if match is None:
        raise Unsupported(f"{statement.name} {statement.rest}")
    return match[1], int(match[2] or 0), int(match[3] or 32)


def _get_register(statement: Statement, dialect: Dialect) -> Effect:
    name, offset, size = _hardware_field(statement)
    write = writer(statement.operands[0], "u32")
    if name not in ("SH_MEM_BASES", "MEM_BASES") and not (name == "MODE" and offset + size <= 8):
        raise Unsupported(f"reading the hardware register {name}")

    def run(convoy: Convoy) -> None:
        whole = convoy.denormal_mode << 4 if name == "MODE" else SHARED_APERTURE | PRIVATE_APERTURE >> 16
        write(convoy, np.array([[whole >> offset & (1 << size) - 1]]))

    return run


def _set_register(statement: Statement, dialect: Dialect) -> Effect:
    name, offset, size = _hardware_field(statement)
    read = reader(statement.operands[-1], "u32")
    if name in ("FLAT_SCR_LO", "FLAT_SCR_HI") and size == 32:
        index = FLAT_SCRATCH + name.endswith("HI")
        return lambda convoy: convoy.registers.__setitem__(index, read(convoy))
    if name != "MODE" or offset + size > 8:
        raise Unsupported(f"writing the hardware register {name}")
    field = (1 << size) - 1 << offset

    def run(convoy: Convoy) -> None:
        mode = convoy.denormal_mode << 4 & ~field | convoy.agreed(read(convoy)) << offset & field
        if mode & 0xF:
            raise Unsupported("a rounding mode other than to nearest")
        convoy.denormal_mode = mode >> 4

    return run


def _set_denormal_mode(statement: Statement, dialect: Dialect) -> Effect:
    return lambda convoy: setattr(convoy, "denormal_mode", int(statement.rest, 0))


def _start_indexing(statement: Statement, dialect: Dialect) -> Effect:
    index, operands = statement.expect_operands(2)
    read = reader(index, "u32")

    def run(convoy: Convoy) -> None:
        offset = convoy.agreed(read(convoy) & 0xFF)
        enabled = sum(
            1 << bit for bit, name in enumerate(("SRC0", "SRC1", "SRC2", "DST")) if name in operands
        )
        convoy.registers[M0] = convoy.registers[M0] & 0xFFFF_0F00 | offset | enabled << 12
        convoy.indexing = offset, operands

    return run


def _always(effect: Effect) -> Builder:
    return lambda statement, dialect: effect


_WAITS = [
    "s_waitcnt",
    *(f"s_waitcnt_{counter}" for counter in ("vmcnt", "vscnt", "lgkmcnt", "expcnt")),
    *(f"s_wait_{counter}cnt" for counter in ("load", "store", "ds", "km", "exp", "sample", "bvh")),
    "s_wait_loadcnt_dscnt",
    "s_wait_storecnt_dscnt",
]
_BUILDERS: dict[str, Builder] = {
    **dict.fromkeys(_WITHOUT_EFFECT, _nothing),
    **dict.fromkeys(_COUNTED_CACHE_CONTROL, _cache_control),
    **dict.fromkeys(_WAITS, _wait),
    **dict.fromkeys(["s_branch", *(f"s_cbranch_{name}" for name in _CONDITIONS)], _branch),
    "s_sendmsg": _message,
    "s_setpc_b64": _jump,
    "s_swappc_b64": _jump,
    "s_getpc_b64": _get_pc,
    "s_endpgm": _always(_end),
    "s_trap": _always(_trap),
    END_OF_FUNCTION: _always(_overrun),
    "s_barrier": _always(lambda convoy: True),
    "s_barrier_signal": _split_barrier,
    "s_barrier_wait": _split_barrier,
    "s_getreg_b32": _get_register,
    "s_setreg_b32": _set_register,
    "s_setreg_imm32_b32": _set_register,
    "s_denorm_mode": _set_denormal_mode,
    "s_set_gpr_idx_on": _start_indexing,
    "s_set_gpr_idx_off": _always(lambda convoy: setattr(convoy, "indexing", None)),
}
NAMES = frozenset(_BUILDERS)


def build_control(statement: Statement, dialect: Dialect) -> Instruction:
    # These spell their arguments in ways of their own, which each builder reads from the whole text.
    statement.modifiers.clear()
    implied = ["vcc_lo" if dialect.wave_size == 32 else "vcc"] if "_vcc" in statement.name else []
    return Instruction(_BUILDERS[statement.name](statement, dialect), named_by(statement.operands + implied))
