"""Which chip has which opcode and operand. LLVM's assembler is the judge."""

import itertools

import pytest

from kernel.assembly import END_OF_FUNCTION
from kernel.targets import Feature, target_named
from simulator import rules
from simulator.gcn.decode import OPCODES, decode
from simulator.gcn.dialect import dialect_of
from simulator.gcn.instruction import Unit
from simulator.gcn.legality import illegal_operand
from simulator.gcn.registers import named_by
from tests.simulator.gcn.assembler import errors_on
from tests.simulator.gcn.rig import Rig

CHIPS = [
    "gfx801",
    "gfx803",
    "gfx900",
    "gfx904",
    "gfx906",
    "gfx908",
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx1030",
    "gfx1100",
    "gfx1151",
    "gfx1200",
]
# The assembler knows these only after the `::` of a dual instruction.
SECOND_HALVES = {"v_dual_and_b32", "v_dual_lshlrev_b32", "v_dual_add_nc_u32"}
OFFSETS = [sign * (2**bits + step) for bits in (11, 12, 16, 20, 23) for step in (-4, 0) for sign in (1, -1)]
LINES = [
    *(f"s_mov_b32 {name}, 0" for name in ("s101", "s102", "s105", "s106", "ttmp11", "ttmp12", "null")),
    *(f"s_mov_b64 {name}, 0" for name in ("s[2:3]", "s[3:4]", "flat_scratch")),
    *(f"s_load_dwordx4 s[{first}:{first + 3}], s[0:1], 0x0" for first in (4, 6)),
    *(f"v_lshlrev_b64 v[{first}:{first + 1}], 1, v[2:3]" for first in (0, 1, 255)),
    *(
        f"v_fma_f32 v0, {', '.join(sources)}"
        for sources in itertools.combinations_with_replacement(
            ("v1", "s0", "-s1", "m0", "1.0", "0x1234", "0x4321"), 3
        )
    ),
    *(f"v_lshlrev_b64 v[0:1], {amount}, s[2:3]" for amount in ("v1", "s0", "1")),
    *(f"v_add_f32_{encoding} v0, 0x1234, v1" for encoding in ("e32", "e64")),
    *(f"v_mad_u64_u32 v[0:1], null, s0, {factor}, s[2:3]" for factor in ("v1", "s1")),
    "ds_read_b32 v0, v256",
    "v_accvgpr_read_b32 v0, a255",
    "v_accvgpr_read_b32 v0, a256",
    *(f"ds_read_b32 v0, v1 offset:{offset}" for offset in (65535, 65536, -1)),
    *(f"ds_read2_b32 v[0:1], v2 offset1:{offset}" for offset in (255, 256)),
    *(f"flat_load_dword v0, v[2:3] offset:{offset}" for offset in OFFSETS),
    *(f"global_load_dword v0, v[2:3], off offset:{offset}" for offset in OFFSETS),
    *(f"scratch_load_dword v0, v2, off offset:{offset}" for offset in OFFSETS),
    *(f"buffer_load_dword v0, off, s[0:3], s4 offset:{offset}" for offset in (4095, 2**23 - 1, 2**23)),
    *(f"s_load_dword s4, s[0:1], {offset:#x}" for offset in OFFSETS),
    *(f"s_waitcnt {counter}cnt({count})" for counter in ("vm", "lgkm") for count in (15, 16, 63, 64)),
    "v_mov_b32_sdwa v0, v1 dst_sel:BYTE_0 dst_unused:UNUSED_PAD src0_sel:DWORD",
    *(
        f"v_mov_b32_dpp v0, v1 {control}"
        for control in ("row_shl:1", "row_bcast:15", "wave_shl:1", "row_xmask:1", "dpp8:[0,1,2,3,4,5,6,7]")
    ),
]


def dialect(chip):
    return dialect_of(target_named(chip), 64, False, False, True)


@pytest.mark.parametrize("chip", CHIPS)
def test_the_table_gives_a_chip_the_opcodes_that_the_assembler_does(chip):
    names = sorted(OPCODES.rows.keys() - SECOND_HALVES - {END_OF_FUNCTION})
    target = target_named(chip)
    errors = errors_on(chip, names, target.wave_sizes[0], target.has(Feature.TRUE16))
    lacked = {name for name, error in zip(names, errors, strict=True) if "not supported on this GPU" in error}
    assert not any(error.startswith("invalid instruction") for error in errors)
    assert {name for name in names if OPCODES.on(chip, name) is None} == lacked


@pytest.mark.parametrize("chip", CHIPS)
def test_an_operand_is_illegal_where_the_assembler_refuses_it(chip):
    lines = [line for line in LINES if OPCODES.on(chip, decode(line, dialect(chip)).opcode)]
    refused = {line for line, error in zip(lines, errors_on(chip, lines), strict=True) if error}
    illegal = {line for line in lines if illegal_operand(decode(line, dialect(chip)), target_named(chip))}
    assert illegal == refused and refused


@pytest.mark.parametrize(
    ("chip", "line", "rule"),
    [
        ("gfx803", "v_minimum_f32 v2, v0, v1", rules.ILLEGAL_OPCODE),
        ("gfx803", "s_wait_loadcnt 0x0", rules.ILLEGAL_OPCODE),
        ("gfx1200", "s_barrier", rules.ILLEGAL_OPCODE),
        ("gfx900", "s_mov_b32 s104, 0", rules.ILLEGAL_OPERAND),
        ("gfx942", "v_mov_b32_e32 v70000, 0", rules.ILLEGAL_OPERAND),
        ("gfx942", "v_mov_b32_e32 v2, v1.l", rules.ILLEGAL_OPERAND),
    ],
)
def test_what_a_chip_cannot_encode_is_a_finding(chip, line, rule):
    violation = Rig(line, chip).run.violation
    assert violation.rule is rule and line in violation.message and chip in violation.message


@pytest.mark.parametrize(
    ("line", "unit", "reads", "writes"),
    [
        ("v_fmac_f32_e32 v1, s2, v3", Unit.VALU, "v1 s2 v3", "v1"),
        ("s_and_saveexec_b64 s[0:1], vcc", Unit.SALU, "vcc exec", "s[0:1] exec scc"),
        ("v_readlane_b32 s1, v2, s3", Unit.VALU, "v2 s3", "s1"),
        ("s_load_dwordx2 s[2:3], s[0:1], 0x0", Unit.SMEM, "s[0:1]", "s[2:3]"),
        ("global_store_dword v1, v2, s[0:1] sc1", Unit.VMEM, "v1 v2 s[0:1]", ""),
        ("ds_add_rtn_u32 v1, v2, v3", Unit.DS, "v2 v3", "v1"),
    ],
)
def test_a_record_says_what_an_instruction_reads_and_writes(line, unit, reads, writes):
    record = decode(line, dialect("gfx942"))
    assert (record.unit, record.reads, record.writes) == (
        unit,
        named_by(reads.split()),
        named_by(writes.split()),
    )
