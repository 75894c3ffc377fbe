import pytest

from kernel.dispatch import LdsArgument, ValueArgument
from kernel.errors import InvalidCase
from simulator.rules import Kind
from simulator.runs import Scramble, Trace
from tests.simulator.r600.harness import (
    DWORDS,
    alu,
    blamed,
    listing,
    literal,
    output,
    own_address,
    run,
    store,
    tex,
)

BARRIER = alu("GROUP_BARRIER")


def branch_if(test, *literals):
    lines = (f"{test},", *([literal(*literals)] if literals else []))
    mask = "PRED_SETNE_INT * ExecMask,PredicateBit (MASKED), PV.W, 0.0,"
    return alu(*lines, mask, opcode="ALU_PUSH_BEFORE")


def write_own_lds():
    return alu("LSHL * T4.X, T0.X, literal.x,", literal(2), "LDS_WRITE * T4.X, T0.X,")


def read_other_wave():
    return alu(
        "XOR_INT * T5.X, T4.X, literal.x,", literal(256), "LDS_READ_RET * OQAP, T5.X", "MOV * T3.X, OQAP,"
    )


def scrambled(text, first, **options):
    return run(text, scramble=Scramble(tuple(first.suspects), 0), **options)


def test_clauses_after_the_control_flow_list_are_found_by_address():
    text = listing(
        "ALU 1, @8, KC0[], KC1[]",
        "ALU 1, @6, KC0[CB0:0-32], KC1[]",
        store("T3.X"),
        "CF_END",
        "ALU clause starting at 6:",
        "LSHR * T21.X, KC0[2].Y, literal.x,",
        literal(2),
        "ALU clause starting at 8:",
        "MOV * T3.X, literal.y,",
        literal(0, -7),
    )
    assert output(run(text), 1) == [2**32 - 7]


def test_a_group_reads_before_it_writes_and_leaves_pv_and_ps():
    code = alu(
        "MOV T2.X, literal.x,",
        "MOV * T2.Y, literal.y,",
        literal(10, 20),
        "MOV T2.X, T2.Y,",
        "MOV T2.Y, T2.X,",
        "ADD_INT T2.Z (MASKED), T2.X, 1,",
        "ADD_INT * T9.X, T2.Y, 1,",
        "MOV T2.Z, PV.Z,",
        "MOV * T2.W, PS,",
    )
    assert output(run(listing(own_address(), code, store("T2.XYZW"))), 4) == [20, 10, 11, 21]


def test_launch_state():
    code = alu(
        "MOV T2.X, T0.Y,",
        "MOV T2.Y, T1.Z,",
        "MOV T2.Z, KC0[1].X,",
        "MOV * T2.W, KC0[2].W,",
        "MULADD_UINT24 * T0.X, T1.Z, KC0[1].W, T0.Y,",
    )
    arguments = ValueArgument(b"\1", 1), ValueArgument(bytes([9] * 8), 8)
    text = listing(code, own_address(4), store("T2.XYZW"))
    found = output(run(text, items=(1, 3, 1), groups=(1, 1, 2), arguments=arguments), 24)
    assert found == [word for z in range(2) for y in range(3) for word in (y, z, 3, 0x09090909)]


def test_the_second_bank_counts_from_its_own_line():
    code = alu("MOV * T3.X, KC1[1].Y,", banks="KC0[], KC1[CB0:32-64]")
    table = ValueArgument(b"".join(n.to_bytes(4, "little") for n in range(10, 200)), 4)
    assert output(run(listing(own_address(), code, store("T3.X")), arguments=[table]), 1) == [4 * 33 + 1]


def test_an_lds_argument_lies_after_the_static_lds():
    text = listing(own_address(), alu("MOV * T3.X, KC0[2].Z,", "LDS_WRITE * T3.X, 1,"), store("T3.X"), lds=20)
    assert output(run(text, arguments=[LdsArgument(4, 16)]), 1) == [32]


def test_more_lds_than_the_chip_has_cannot_be_launched():
    with pytest.raises(InvalidCase, match="32772 bytes of LDS"):
        run(listing(lds=32772))


def test_constant_tables():
    data = '\t.type\t.Lt,@object\n.Lt:\n\t.short\t-2\n\t.zero\t2\n\t.asciz\t"a;\\001"\n\t.size\t.Lt, 8\n'
    code = alu("MOV * T4.X, literal.x,", "@.Lt+4, 0(0.000000e+00)"), tex("VTX_READ_32 T3.X, T4.X, 0, #2")
    assert output(run(listing(own_address(), *code, store("T3.X"), data=data)), 1) == [0x013B61]


def test_private_memory_is_indexed_per_lane():
    code = alu(
        "MOV * T6.X, 0.0,",
        "MOV * T7.X, 0.0,",
        "MOVA_INT * AR.x (MASKED), T0.X,",
        "ADD_INT * T(6 + AR.x).X+, T0.X, 1,",
        "MOV T3.X, T6.X,",
        "MOV * T3.Y, T(6 + AR.x).X+,",
    )
    assert output(run(listing(own_address(2), code, store("T3.XY")), items=2), 4) == [1, 1, 0, 2]


def test_an_index_past_the_registers():
    text = listing(alu("MOVA_INT * AR.x (MASKED), T0.X,", "MOV * T(127 + AR.x).X+, 1,"))
    assert run(text).violation is None
    assert run(text, items=2).violation.rule.name == "outside-registers"


@pytest.mark.parametrize("threshold", [0, 2, 4])
def test_if_and_else(threshold):
    text = listing(
        own_address(),
        branch_if("SETGT_UINT * T2.W, literal.x, T0.X", threshold),
        "JUMP @4 POP:0",
        alu("MOV * T3.X, 1,"),
        "ELSE @6 POP:1",
        alu("MOV * T3.X, 0.0,", opcode="ALU_POP_AFTER"),
        store("T3.X"),
    )
    assert output(run(text, items=4, words=[9] * 4), 4) == [1] * threshold + [0] * (4 - threshold)


def test_lanes_that_break_stay_off_until_the_loop_ends():
    text = listing(
        own_address(),
        alu("MOV * T3.X, 0.0,"),
        "LOOP_START_DX10 @10",
        "PUSH @4 POP:1",
        alu("PRED_SETE_INT * ExecMask,PredicateBit (MASKED), T3.X, T0.X,"),
        "JUMP @8 POP:1",
        "LOOP_BREAK @9",
        "POP @8 POP:1",
        alu("ADD_INT * T3.X, T3.X, 1,"),
        "END_LOOP @3",
        store("T3.X"),
    )
    assert output(run(text, items=100), 100) == list(range(100))


def test_an_endless_loop_is_a_hang():
    text = listing("LOOP_START_DX10 @2", "END_LOOP @1")
    assert run(text).violation.rule.kind == Kind.HANG


def test_a_store_can_end_the_program():
    text = listing(own_address(), "MEM_RAT_CACHELESS STORE_RAW T0.X, T21.X, 1", store("T20.X"))
    assert output(run(text, items=2), 2) == [0, 1]


def test_a_barrier_orders_waves():
    result = run(
        listing(own_address(), write_own_lds(), BARRIER, read_other_wave(), store("T3.X"), lds=512), items=128
    )
    assert output(result, 128) == [item ^ 64 for item in range(128)]
    assert not result.suspects


def test_waves_may_meet_at_different_barriers():
    half = [write_own_lds(), BARRIER, read_other_wave()]
    test = branch_if("SETGT_UINT * T2.W, literal.x, T0.X", 64)
    text = listing(
        own_address(),
        test,
        "JUMP @6 POP:0",
        *half,
        "ELSE @11 POP:1",
        *half,
        "POP @11 POP:1",
        store("T3.X"),
        lds=512,
    )
    result = run(text, items=128)
    assert output(result, 128) == [item ^ 64 for item in range(128)]
    assert not result.suspects


def test_a_racy_read_is_a_suspect_that_a_scramble_exposes():
    text = listing(own_address(), write_own_lds(), read_other_wave(), store("T3.X"), lds=512)
    first = run(text, items=128)
    (suspect,) = first.suspects
    assert (suspect.violation.rule.kind, blamed(first, suspect.violation)) == (
        Kind.RACE,
        ["LDS_READ_RET", "LDS_WRITE"],
    )
    assert output(scrambled(text, first, items=128), 128) != output(first, 128)


def test_only_waves_race_not_their_lanes():
    text = listing(alu("LDS_WRITE * 0.0, T0.X,"), lds=4)
    assert run(text, items=64).violation is None
    assert run(text, items=65).violation.rule.kind == Kind.RACE


def test_a_barrier_does_not_order_groups():
    def stores_if(test):
        return branch_if(f"{test} * T2.W, T1.X, 0.0"), store("T1.X"), "POP @0 POP:1"

    text = listing(own_address(), *stores_if("SETE_INT"), BARRIER, *stores_if("SETNE_INT"))
    assert run(text, groups=2).violation.rule.kind == Kind.RACE


def test_atomics_of_many_waves_take_turns_and_do_not_race():
    add = alu("LDS_ADD_RET * OQAP, 0.0, 1,", "MOV * T3.X, OQAP,")
    text = listing(own_address(), alu("LDS_WRITE * 0.0, 0.0,"), BARRIER, add, store("T3.X"), lds=4)
    result = run(text, items=200)
    assert sorted(output(result, 200)) == list(range(200))
    assert not result.suspects


def test_masked_stores_of_two_waves_share_a_dword():
    code = alu(
        "LSHR * T21.X, KC0[2].Y, literal.x,",
        literal(2),
        "AND_INT * T2.Y, T0.X, literal.x,",
        literal(64),
        "CNDE_INT * T2.W, T2.Y, literal.x, literal.y,",
        literal(0xFF, 0xFF00),
        "AND_INT * T2.X, T2.W, literal.x,",
        literal(0x1234),
    )
    assert output(run(listing(code, "MEM_RAT MSKOR T2.XW, T21.X"), items=128, words=[-1]), 1) == [0xFFFF1234]


@pytest.mark.parametrize(("kept", "matters"), [("T3.XY", True), ("T3.X", False)])
def test_a_fetch_over_the_end_matters_only_if_its_tail_is_used(kept, matters):
    text = listing(own_address(), tex(f"VTX_READ_64 T3.XY, T20.X, {4 * DWORDS - 4}, #1"), store(kept))
    words = range(DWORDS)
    first = run(text, words=words)
    assert [suspect.violation.rule.name for suspect in first.suspects] == ["outside-buffer"]
    assert output(first, 1) == [DWORDS - 1]
    assert (output(scrambled(text, first, words=words), 2) != output(first, 2)) == matters


@pytest.mark.parametrize(("lds", "rule"), [(4, "unwritten-bytes"), (0, "outside-lds")])
def test_doubtful_lds_reads(lds, rule):
    text = listing(
        own_address(), alu("LDS_READ_RET * OQAP, 0.0", "MOV * T3.X, OQAP,"), store("T3.X"), lds=lds
    )
    first = run(text)
    assert [suspect.violation.rule.name for suspect in first.suspects] == [rule]
    assert output(scrambled(text, first), 1) != output(first, 1)


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        (write_own_lds(), "outside-lds"),
        (alu("LDS_WRITE * 1, 1,"), "misaligned"),
        (["MEM_RAT_CACHELESS STORE_RAW T0.X, T0.X, 0"], "outside-buffer"),
    ],
)
def test_bad_stores(code, rule):
    violation = run(listing(code, lds=252), items=64).violation
    assert (violation.rule.kind, violation.rule.name) == (Kind.BAD_ACCESS, rule)


def test_opcodes_and_trace_cover_only_what_ran():
    skipped = (
        branch_if("SETE_INT * T2.W, T0.X, 1"),
        "JUMP @3 POP:1",
        alu("NOT_INT * T3.X, T0.X,", opcode="ALU_POP_AFTER"),
    )
    text = listing(*skipped)
    assert "NOT_INT" not in run(text).opcodes
    told = {0: [], 1: []}
    for item, lines in told.items():
        result = run(text, items=2, trace=Trace(item, lambda *entry, lines=lines: lines.append(entry)))
    line = text.split("\n").index("NOT_INT * T3.X, T0.X,") + 1
    assert (result.opcodes["NOT_INT"], result.opcode_at[line]) == (1, "NOT_INT")
    assert (line, "0xfffffffe") in told[1]
    assert line not in dict(told[0])
