"""Every row of the manual, at boundary values, on the chips that have its instruction."""

import itertools
import random
import re
from functools import cache

import numpy as np
import pytest

from simulator.gcn import alu, packed
from tests.simulator.gcn.assembler import CHIPS, WAVE_SIZES, as_printed, mnemonics
from tests.simulator.gcn.manual import (  # noqa: F401  (they fill ROWS)
    encodings,
    floating,
    graphics,
    integer,
    narrow,
    scalar,
)
from tests.simulator.gcn.manual.kinds import kind_named, ones
from tests.simulator.gcn.manual.rows import ROWS
from tests.simulator.gcn.rig import Rig
from tests.simulator.gcn.test_lanes import TESTED as TESTED_WITH_LANES

FLAG, EXEC = 4, 5
SHIFTS = {"": 0, "l": 0, "h": 16, "odd": 32}
SAMPLES = 400

# Each work-item (each wave, for a scalar instruction) has a record of eight 64-bit words: a to d, FLAG, EXEC.
VECTOR_RIG = """
v_lshlrev_b32_e32 v1, 6, v0
global_load_dwordx4 v[2:5], v1, s[0:1]
global_load_dwordx4 v[6:9], v1, s[0:1] offset:16
global_load_dword v10, v1, s[0:1] offset:32
s_waitcnt vmcnt(0)
v_cmp_ne_u32_e32 {vcc}, 0, v10
s_mov_b64 s[6:7], exec
{line}
s_mov_b64 s[4:5], exec
s_mov_b64 exec, s[6:7]
v_cndmask_b32_e64 v10, 0, 1, {vcc}
v_cndmask_b32_e64 v11, 0, 1, s[4:5]
global_store_dword v1, v11, s[0:1] offset:40
"""
SCALAR_RIG = """
s_lshl_b32 s3, {group}, 6
v_mov_b32_e32 v1, s3
s_load_dwordx16 s[8:23], s[0:1], s3
s_waitcnt lgkmcnt(0)
s_cmp_lg_u32 s16, 0
s_mov_b64 exec, s[12:13]
{line}
s_mov_b64 s[12:13], exec
s_mov_b64 exec, 1
s_cselect_b32 s16, 1, 0
""" + "".join(f"v_mov_b32_e32 v{place}, s{place + 6}\n" for place in range(2, 11))
WRITE_BACK = """global_store_dwordx4 v1, v[2:5], s[0:1]
global_store_dwordx4 v1, v[6:9], s[0:1] offset:16
global_store_dword v1, v10, s[0:1] offset:32"""

# gfx8 clears the rest of a register and gfx10 keeps it. On gfx9 these keep it: the opcodes that have op_sel,
# and three more that LLVM's zeroesHigh16BitsOfDest names.
KEEPS_ON_GFX9 = re.compile(
    r"v_((mad|fma|div_fixup|mac|madak|madmk|(min|max|med)3)_[fiu]16|(add|sub)_i16|bitop3_b16|ashr_pk_.*)"
)


def line_for(row, chip):
    return row.text.replace("{vcc}", "vcc" if WAVE_SIZES[chip] == 64 else "vcc_lo")


@cache
def printed_on(chip):
    return as_printed(list({line_for(row, chip) for row in ROWS if chip in (row.chips or CHIPS)}), chip)


def chips_for(row):
    """The oldest and the newest; for a 16-bit result, all."""
    chips = [chip for chip in row.chips or CHIPS if line_for(row, chip) in printed_on(chip)]
    return chips if row.results[0].kind.endswith("16") else sorted({*chips[:1], *chips[-1:]})


def kind_of(slot, flushes):
    return kind_named(slot.kind, flushes == ("32" if "32" in slot.kind else "16_64"))


@cache
def cases_for(sources, extra, flushes):
    """The records, with random bits wherever no source lies, and each record's sources as numbers."""
    chance = random.Random(1)
    kinds = [None if slot.kind == "flag" else kind_of(slot, flushes) for slot in sources]
    cases = list(itertools.product(*(kind.boundaries if kind else (0, 1) for kind in kinds)))
    if len(cases) > 2 * SAMPLES:
        cases = chance.sample(cases, SAMPLES)
    cases += [[chance.getrandbits(kind.bits if kind else 1) for kind in kinds] for _ in range(24)]
    records, numbers = [], []
    for case in [*extra, *cases][:1024]:
        record = [*(chance.getrandbits(64) for _ in range(4)), chance.getrandbits(1), 1, 0, 0]
        for slot, kind, word in zip(sources, kinds, case, strict=True):
            if kind is None:
                record[FLAG] = word
            else:
                shift = SHIFTS[slot.half]
                record[slot.pair] = record[slot.pair] & ~(ones(kind.bits) << shift) | word << shift
        records.append(record)
        numbers.append([kind.decode(word) if kind else word for kind, word in zip(kinds, case, strict=True)])
    return np.array(records, np.uint64), numbers


def run(row, chip, records):
    group = "ttmp9" if chip == "gfx1200" else "s2"
    vcc = "vcc" if WAVE_SIZES[chip] == 64 else "vcc_lo"
    rig = SCALAR_RIG if row.is_scalar else VECTOR_RIG
    body = rig.format(line=printed_on(chip)[line_for(row, chip)], group=group, vcc=vcc) + WRITE_BACK
    settings = {"wavefront_size32": int(WAVE_SIZES[chip] == 32), "ieee_mode": int(row.ieee)}
    if row.flushes:
        settings[f"float_denorm_mode_{row.flushes}"] = 0
    items, groups = (1, len(records)) if row.is_scalar else (len(records), 1)
    rig = Rig(body, chip, items, groups, records.reshape(1, -1).view(np.uint8), **settings)
    return rig.words.view(np.uint64).reshape(-1, 8).copy()


def clears_high_half(row, chip):
    on_gfx9 = chip.startswith("gfx9") and not KEEPS_ON_GFX9.fullmatch(row.name)
    return row.is_scalar or chip == "gfx803" or on_gfx9


def disagreements(row, chip):
    records, numbers = cases_for(row.sources, row.extra, row.flushes)
    got, wanted = run(row, chip, records), records.copy()
    specified, results = modelled(row)
    for slot, words in zip(row.results, results, strict=True):
        if slot.kind in ("flag", "exec"):
            wanted[specified, FLAG if slot.kind == "flag" else EXEC] = words
            continue
        kind, shift = kind_of(slot, row.flushes), SHIFTS[slot.half]
        field = ones(kind.bits) << shift
        cleared = ones(32) if kind.bits == 16 and not slot.half and clears_high_half(row, chip) else field
        wanted[specified, slot.pair] = wanted[specified, slot.pair] & ones(64) - cleared | words << shift
        if slot.kind[0] == "f":
            made = [kind.canonical(word) for word in ((got[:, slot.pair] & field) >> shift).tolist()]
            got[:, slot.pair] = got[:, slot.pair] & ones(64) - field | np.array(made, np.uint64) << shift
    return [
        f"{chip} {numbers[case]}: word {word} is {got[case, word]:#x}, not {wanted[case, word]:#x}"
        for case, word in np.argwhere((got != wanted) & specified[:, None])
    ]


@cache
def modelled(row):
    """Which cases the manual specifies, and for those the bits of each result."""
    _, numbers = cases_for(row.sources, row.extra, row.flushes)
    answers = [row.model(*case) for case in numbers]
    known = [answer if len(row.results) > 1 else (answer,) for answer in answers if answer is not None]
    encoders = [
        int if slot.kind in ("flag", "exec") else kind_of(slot, row.flushes).encode for slot in row.results
    ]
    columns = zip(encoders, zip(*known, strict=True), strict=True)
    results = [np.array(list(map(encode, column)), np.uint64) for encode, column in columns]
    return np.array([answer is not None for answer in answers]), results


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.text)
def test_instruction_does_what_the_manual_says(row):
    chips = chips_for(row)
    assert chips, "no chip has this instruction"
    assert [message for chip in chips for message in disagreements(row, chip)][:4] == []


def test_every_modelled_opcode_has_a_test():
    tested = {name for row in ROWS for name in mnemonics(row.text)} | TESTED_WITH_LANES
    assert {*alu.BUILDERS.rows, *packed.BUILDERS.rows} - tested == set()


def test_both_halves_of_a_dual_instruction_count_as_run():
    run = Rig("v_dual_mov_b32 v2, 1 :: v_dual_and_b32 v3, 1, v1", mcpu="gfx1100", items=32).run
    assert run.opcodes["v_dual_mov_b32"] == run.opcodes["v_dual_and_b32"] == 1
