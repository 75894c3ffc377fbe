"""Runs a dispatch: every convoy up to the next barrier, then the checks of that phase, and so on."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from kernel.assembly import Descriptor, Listing, read_listing
from kernel.dispatch import Dispatch
from kernel.errors import Unsupported
from kernel.ir.layout import align_up
from kernel.targets import Feature, Target
from simulator import rules
from simulator.gcn import registers
from simulator.gcn.assumptions import assumptions
from simulator.gcn.caches import hierarchy_of
from simulator.gcn.convoy import Convoy, Diverge, Environment
from simulator.gcn.decode import decode
from simulator.gcn.dialect import dialect_of
from simulator.gcn.handoffs import Handoffs, barriers_invalidate
from simulator.gcn.hazards.paths import hazards_along
from simulator.gcn.image import Image
from simulator.gcn.instruction import Instruction, Unit
from simulator.gcn.lanes import indexed
from simulator.gcn.launch import initial_registers, set_up_memory
from simulator.gcn.ordering import Ordering
from simulator.gcn.traffic import Traffic
from simulator.gcn.turn_taking import TurnTaking
from simulator.gcn.waits import Happening
from simulator.gcn.waves import lay_out_waves
from simulator.lds_arguments import LdsArguments
from simulator.rules import Halt, Rule, Violation, halt
from simulator.runs import Run, Scramble, Suspect, Trace

_DECODED_AHEAD = 256


def run_gcn(
    assembly: str,
    dispatch: Dispatch,
    target: Target,
    *,
    step_limit: int,
    scramble: Scramble | None = None,
    trace: Trace | None = None,
) -> Run:
    """Runs one dispatch on GCN assembly. `step_limit` bounds the instructions of each wave."""
    listing = read_listing(assembly)
    if dispatch.kernel not in listing.kernels or dispatch.kernel not in listing.labels:
        raise Unsupported(f"the compiler's output lacks the code or the HSA descriptor of @{dispatch.kernel}")
    with np.errstate(all="ignore"):
        return _Machine(listing, dispatch, target, step_limit, scramble, trace).run()


def _reserved_vgprs(descriptor: Descriptor, wave_size: int) -> int:
    """All of them if only the assembler can work the count out."""
    count = descriptor.settings.get("accum_offset") or descriptor.settings.get("next_free_vgpr", "")
    if not count.isdecimal():
        return registers.AGPR - registers.VGPR
    return align_up(max(int(count), 1), 8 if wave_size == 32 else 4)


def _reserved_agprs(descriptor: Descriptor) -> int:
    """From gfx90a on they follow the VGPRs in one file. gfx908 gets as many of each."""
    total, start = descriptor.settings.get("next_free_vgpr", ""), descriptor.settings.get("accum_offset", "0")
    if not (total.isdecimal() and start.isdecimal()):
        return registers.COUNT - registers.AGPR
    return max(align_up(max(int(total), 1), 8 if int(start) else 4) - int(start), 0)


class _Machine:
    def __init__(
        self,
        listing: Listing,
        dispatch: Dispatch,
        target: Target,
        step_limit: int,
        scramble: Scramble | None,
        trace: Trace | None,
    ) -> None:
        self._listing, self._dispatch, self._step_limit, self._trace = listing, dispatch, step_limit, trace
        descriptor = listing.kernels[dispatch.kernel]
        if descriptor.number("float_round_mode_32") or descriptor.number("float_round_mode_16_64"):
            raise Unsupported("a rounding mode other than to nearest")
        wave_size = 32 if descriptor.number("wavefront_size32") else 64
        if dispatch.wave_size not in (None, wave_size):
            raise Unsupported(f"waves of {wave_size} where the build asks for {dispatch.wave_size}")
        self._dialect = dialect_of(
            target,
            wave_size,
            target.has(Feature.SRAM_ECC) and "sramecc-" not in listing.target_id,
            target.has(Feature.XNACK) and "xnack-" not in listing.target_id,
            bool(descriptor.number("ieee_mode", 1)),
        )
        self._reserved = (
            ("VGPRs", registers.vgprs_needed, _reserved_vgprs(descriptor, wave_size)),
            ("AGPRs", registers.agprs_needed, _reserved_agprs(descriptor)),
        )
        self._unreserved = registers.beyond(*(count for _, _, count in self._reserved))
        self._ahead: dict[int, Instruction] = {}
        self._paths: list[list[int]] = []
        self._is_rerun = scramble is not None
        self._decoded: list[Instruction | None] = [None] * len(listing.instructions)

        image = Image(listing)
        waves = lay_out_waves(wave_size, dispatch.group_size, dispatch.group_count, dispatch.inputs)
        self._tiles = LdsArguments(dispatch, descriptor.number("group_segment_fixed_size"))
        spaces, arguments = set_up_memory(image, dispatch, waves, self._tiles)
        self._lacks_lds = bool(descriptor.number("tg_split"))
        splits_groups = bool(descriptor.number("workgroup_processor_mode") or self._lacks_lds)
        self._hierarchy = hierarchy_of(target, splits_groups)
        self._turns = TurnTaking() if dispatch.flags else None
        keeps_events = self._turns or (
            waves.per_group > 1 and not barriers_invalidate(listing, self._hierarchy)
        )
        traffic = Traffic(dispatch, scramble)
        vgprs = descriptor.settings.get("next_free_vgpr", "")
        vgpr_count = int(vgprs) if vgprs.isdecimal() else 0
        self._env = Environment(
            image, waves, spaces, traffic, dispatch.alignments, vgpr_count, {}, [] if keeps_events else None
        )
        self._buffers = [region.memory for region in spaces.regions if region.memory.shared]
        self._ordering = Ordering([spaces.lds, *self._buffers], traffic, splits_groups)

        entry = listing.labels[dispatch.kernel]
        # Firmware that preloads arguments skips the kernel's first 256 bytes, where LLVM 19 puts a trap.
        entry += (
            bool(descriptor.number("user_sgpr_kernarg_preload_length"))
            and "s_trap" in listing.instructions[entry]
        )
        self._first = Convoy(
            self._env, initial_registers(descriptor, dispatch, target, waves, arguments), entry
        )
        self._first.denormal_mode = descriptor.number("float_denorm_mode_32")
        self._first.denormal_mode |= descriptor.number("float_denorm_mode_16_64", 3) << 2

    def run(self) -> Run:
        listing = self._listing
        run = Run({memory.name: memory for memory in (self._env.spaces.lds, *self._buffers)})
        try:
            if self._turns:
                self._paths += [convoy.path for convoy in self._turns.run(self._first, self._run_all)]
            else:
                self._run_phases()
            if self._env.events:
                memories = list(run.memories.values()) if self._turns else self._buffers
                Handoffs(self._env, self._dispatch, self._hierarchy).judge(memories)
        except Halt as stop:
            run.violation = self._quoted(stop.violation)
        if self._lacks_lds and self._env.spaces.lds.writes:
            raise Unsupported("LDS in threadgroup split mode")
        run.memories |= self._tiles.left_in(self._env.spaces.lds)
        if not (run.violation or self._is_rerun):
            hazards = hazards_along(self._paths, self._decoded, listing.lines, self._dialect)
            run.hazards += map(self._quoted, [*hazards, *self._env.hazards.values()])
        quoted: dict[tuple[Rule, tuple[int, ...]], Violation] = {}
        for suspect in self._env.traffic.suspects:
            key = suspect.violation.rule, suspect.violation.lines
            if key not in quoted:
                quoted[key] = self._quoted(suspect.violation)
            run.suspects.append(Suspect(quoted[key], suspect.serial, suspect.affected))
        for line, text, instruction in zip(listing.lines, listing.instructions, self._decoded, strict=True):
            if instruction is not None:
                run.opcode_at[line] = text.partition(" ")[0]
                if " :: " in text:
                    run.opcodes[text.partition(" :: ")[2].partition(" ")[0]] += 1
        run.opcodes.update(run.opcode_at.values())
        run.assumptions += assumptions(run.opcodes, listing.instructions, self._dialect.target)
        return run

    def _quoted(self, violation: Violation) -> Violation:
        """The violation with its instructions in place of `{0}` and `{1}`."""
        message = violation.message
        for place, line in enumerate(violation.lines):
            instruction = self._listing.instructions[self._listing.lines.index(line)]
            message = message.replace(f"{{{place}}}", f"`{instruction}` (line {line})")
        return replace(violation, message=message)

    def _run_all(self, ready: list[Convoy]) -> list[Convoy]:
        stopped = []
        while ready:
            convoy = ready.pop()
            try:
                self._advance(convoy)
                stopped.append(convoy)
            except Diverge as split:
                convoy.pc -= 1
                ready += [convoy.part(~split.rows), convoy.part(split.rows)]
        return stopped

    def _run_phases(self) -> None:
        ready = [self._first]
        while ready:
            stopped = self._run_all(ready)
            if self._env.waves.per_group > 1:
                self._ordering.end_phase(stopped)
            self._paths += [convoy.path for convoy in stopped if convoy.ended]
            ready = [convoy for convoy in stopped if not convoy.ended]
            for convoy in ready:
                convoy.at_signal = None
                convoy.record(Happening.LEAVE)
        if self._dispatch.group_count > 1:
            self._ordering.end_dispatch(self._buffers, self._dispatch.group_size)

    def _advance(self, convoy: Convoy) -> None:
        """Up to a barrier or the end."""
        decoded, waits, trace = self._decoded, convoy.waits, self._trace
        while convoy.steps < self._step_limit:
            convoy.steps += 1
            pc = convoy.pc
            convoy.pc = pc + 1
            instruction = decoded[pc]
            if instruction is None:
                instruction = decoded[pc] = self._decode(pc)
            if convoy.indexing is not None:
                instruction = self._with_index(convoy, instruction, *convoy.indexing)
            if instruction.touched & waits.pending:
                convoy.require_landed(instruction.touched, instruction.behind_vector_loads)
            for observe in instruction.observers:
                observe(convoy, instruction)
            if self._traced(convoy, instruction, trace) if trace else instruction.run(convoy):
                return
        message = (
            f"still running at {{0}} after {self._step_limit:,} instructions, far more than the source needs"
        )
        raise halt(rules.STEP_LIMIT, message, self._listing.lines[convoy.pc])

    def _decode(self, pc: int) -> Instruction:
        if pc not in self._ahead:
            self._decode_ahead(pc)
        instruction = self._ahead.get(pc) or decode(self._env.image.linked(pc), self._dialect)
        for bank, needed, reserved in self._reserved if instruction.touched & self._unreserved else ():
            if needed(instruction.touched) > reserved:
                message = f"{{0}} uses a register beyond the {reserved} {bank} that the kernel reserves"
                raise halt(rules.UNRESERVED_REGISTER, message, self._listing.lines[pc])
        return self._turns.pausing(instruction) if self._turns else instruction

    def _decode_ahead(self, first: int) -> None:
        """Lines decode faster in a row than between their runs. A bad one counts only if it runs."""
        ahead, linked, dialect = self._ahead, self._env.image.linked, self._dialect
        with suppress(Exception):
            for pc in range(first, min(first + _DECODED_AHEAD, len(self._decoded))):
                if pc not in ahead:
                    ahead[pc] = decode(linked(pc), dialect)

    def _with_index(self, convoy: Convoy, plain: Instruction, offset: int, operands: str) -> Instruction:
        if plain.unit is not Unit.VALU:
            return plain
        if (plain.opcode, plain.encoding) != ("v_mov_b32", "e32"):
            raise Unsupported(f"{plain.opcode} under s_set_gpr_idx_on")
        tokens = list(plain.operands)
        for place, role in enumerate(("DST", "SRC0")):
            register = registers.register_named(tokens[place])
            if role in operands and register is not None and register.is_vector:
                tokens[place] = registers.name_of(indexed(convoy, register, offset).first)
        return decode(f"v_mov_b32_e32 {', '.join(tokens)}", self._dialect)

    def _traced(self, convoy: Convoy, instruction: Instruction, trace: Trace) -> bool | None:
        group, local = divmod(trace.item, self._dispatch.group_size)
        wave, lane = divmod(local, self._dialect.wave_size)
        rows = np.flatnonzero(convoy.rows == group * self._env.waves.per_group + wave)
        line, is_scalar = convoy.line, instruction.unit in (Unit.SALU, Unit.SMEM)
        takes_part = len(rows) and (is_scalar or convoy.active is None or convoy.active[rows[0], lane])
        stops = instruction.run(convoy)
        if takes_part:
            values = (
                f"{registers.name_of(index)}={int(convoy.spread(convoy.registers[index])[rows[0], lane]):#x}"
                for index in registers.members(instruction.touched)
            )
            trace.emit(line, " ".join(values))
        return stops
