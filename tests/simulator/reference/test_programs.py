"""Valid kernels, with results worked out in NumPy."""

import numpy as np
import pytest

from kernel.case import load_text, read_case, with_header
from simulator.runs import Trace
from tests.kernel.sources import CASES
from tests.simulator.reference.running import BARRIER, kernel, line_of, run, words

IDS = np.arange(64, dtype=np.uint32)
EXCHANGE = """
%other = xor i32 %id, 1
%theirs = getelementptr i32, ptr addrspace(3) @lds, i32 %other
%r = load i32, ptr addrspace(3) %theirs
"""


# Those in verdicts/ are held to the verdict in their headers, which may be `unsupported`.
KEPT = sorted(set(CASES.glob("*/*.ll")) - set(CASES.glob("verdicts/*.ll")))


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.stem)
def test_every_kept_case_is_valid(path):
    text = load_text(path)
    for name in kernel_names(text):
        assert run(with_header(text, {"kernel": name}))[1].steps > 0


def kernel_names(text):
    return [function.name for function in read_case(text).module.kernels]


def test_lanes_leave_a_loop_in_different_rounds_and_keep_their_values():
    x, r = words("""
        %n = and i32 %x, 7
        br label %loop
        done:
        %r = add i32 %next, %sum
        br label %end
        loop:
        %i = phi i32 [0, %entry], [%next, %loop]
        %sum = phi i32 [0, %entry], [%more, %loop]
        %more = add i32 %sum, %id
        %next = add i32 %i, 1
        %again = icmp ult i32 %i, %n
        br i1 %again, label %loop, label %done
        end:""")
    assert (r == (x & 7) + 1 + (x & 7) * IDS).all()


def test_phis_change_together_and_a_switch_splits_the_lanes():
    x, r = words("""
        %n = and i32 %x, 3
        br label %loop
        loop:
        %a = phi i32 [10, %entry], [%b, %loop], [%b, %loop]
        %b = phi i32 [20, %entry], [%a, %loop], [%a, %loop]
        %i = phi i32 [%n, %entry], [%less, %loop], [%less, %loop]
        %less = sub i32 %i, 1
        switch i32 %i, label %done [i32 3, label %loop  i32 1, label %loop]
        done:
        %r = add i32 %a, %i""")
    assert (r == np.array([10, 20, 12, 22])[x & 3]).all()


def test_lanes_meet_again_at_a_barrier_while_inputs_take_different_numbers_of_rounds():
    x, r = words(f"""
        %first = load i32, ptr addrspace(1) %in
        %n = urem i32 %first, 7
        br label %head
        head:
        %i = phi i32 [0, %entry], [%next, %odd], [%next, %body]
        %value = phi i32 [%x, %entry], [%r, %odd], [%r, %body]
        store i32 %value, ptr addrspace(3) %slot
        {BARRIER} {EXCHANGE} {BARRIER}
        %next = add i32 %i, 1
        %again = icmp ult i32 %i, %n
        br i1 %again, label %body, label %done
        body:
        %low = trunc i32 %id to i1
        br i1 %low, label %head, label %odd
        odd:
        br label %head
        done:""")
    rounds = x[:, 0] % 7 + 1
    assert rounds[0] != rounds[1]
    assert all((r[row] == x[row, IDS ^ rounds[row] % 2]).all() for row in range(2))


def test_recursion_and_indirect_calls_through_a_constant_table():
    above = """
        @table = internal addrspace(4) constant [2 x ptr] [ptr @triangle, ptr @twice]
        define i32 @twice(i32 %n) { %r = shl i32 %n, 1  ret i32 %r }
        define i32 @triangle(i32 %n) {
          %zero = icmp eq i32 %n, 0
          br i1 %zero, label %stop, label %more
        stop:
          ret i32 0
        more:
          %less = sub i32 %n, 1
          %rest = call i32 @triangle(i32 %less)
          %sum = add i32 %rest, %n
          ret i32 %sum
        }"""
    body = """
        %which = and i32 %id, 1
        %entry.at = getelementptr ptr, ptr addrspace(4) @table, i32 %which
        %f = load ptr, ptr addrspace(4) %entry.at
        %n = and i32 %x, 7
        %r = call i32 %f(i32 %n)"""
    x, r = words(body, above=above)
    n = x & 7
    assert (r == np.where(IDS & 1, 2 * n, n * (n + 1) // 2)).all()


def test_a_flat_pointer_keeps_its_object_through_select_memory_and_integers():
    x, r = words("""
        %own = alloca i32, addrspace(5)
        %cell = alloca {i8, ptr}, addrspace(5)
        %copy = alloca {i8, ptr}, addrspace(5)
        store i32 5, ptr addrspace(5) %own
        store i32 %id, ptr addrspace(3) %slot
        %private = addrspacecast ptr addrspace(5) %own to ptr
        %local = addrspacecast ptr addrspace(3) %slot to ptr
        %global = addrspacecast ptr addrspace(1) %from to ptr
        %odd = trunc i32 %x to i1
        %negative = icmp slt i32 %x, 0
        %near = select i1 %odd, ptr %private, ptr %local
        %any = select i1 %negative, ptr %global, ptr %near
        %pair = insertvalue {i8, ptr} poison, ptr %any, 1
        store {i8, ptr} %pair, ptr addrspace(5) %cell
        call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) %copy, ptr addrspace(5) %cell, i32 16, i1 false)
        %back = load {i8, i64}, ptr addrspace(5) %copy
        %number = extractvalue {i8, i64} %back, 1
        %above = add i64 %number, 3
        %down = and i64 %above, -4
        %p = inttoptr i64 %down to ptr
        %r = load i32, ptr %p""")
    assert (r == np.where(x >> 31, x, np.where(x & 1, 5, IDS))).all()


def test_what_alignment_and_distance_tell_of_an_address_is_known():
    _, r = words("""
        %here = ptrtoint ptr addrspace(3) %slot to i32
        %distance = sub i32 %here, ptrtoint (ptr addrspace(3) @lds to i32)
        %low = and i32 %here, 15
        %r = add i32 %distance, %low""")
    assert (r == 4 * IDS + 4 * IDS % 16).all()


@pytest.mark.parametrize(
    ("name", "fold"),
    [
        ("add", lambda x: x.sum(1, dtype=np.uint32)),
        ("xor", lambda x: np.bitwise_xor.reduce(x, 1)),
        ("umax", lambda x: x.max(1)),
        ("min", lambda x: x.view(np.int32).min(1).view(np.uint32)),
    ],
)
def test_atomics_that_commute(name, fold):
    x, r = words(f"""
        store i32 0, ptr addrspace(3) %slot
        {BARRIER}
        %old = atomicrmw {name} ptr addrspace(3) @lds, i32 %x monotonic
        %unused = add i32 %old, 1
        {BARRIER}
        %r = load i32, ptr addrspace(3) @lds""")
    assert (r == fold(x)[:, None]).all()


def test_atomics_on_a_word_of_ones_own_return_the_old_value():
    x, r = words("""
        store i32 1, ptr addrspace(3) %slot
        %pair = cmpxchg ptr addrspace(3) %slot, i32 %id, i32 %x monotonic monotonic
        %before = atomicrmw nand ptr addrspace(3) %slot, i32 -1 monotonic
        %r = atomicrmw xchg ptr addrspace(3) %slot, i32 0 monotonic""")
    assert (r == ~np.where(IDS == 1, x, np.uint32(1))).all()


def test_r600_has_ids_of_its_own_and_a_barrier_without_fences():
    body = f"store i32 %x, ptr addrspace(3) %slot\ncall void @llvm.r600.group.barrier()\n{EXCHANGE}"
    x, r = words(body, header="mcpu: redwood", id_="r600.read.tidig")
    assert (r == x[:, IDS ^ 1]).all()


def test_ids_in_three_dimensions():
    ids = [f"{query}.id.{axis}" for query in ("workitem", "workgroup") for axis in "xyz"]
    strides, lines = (1, 2, 6, 12, 36, 36), ["%s0 = add i32 0, 0"]
    for index, (name, stride) in enumerate(zip(ids, strides, strict=True)):
        lines += [f"%i{index} = call i32 @llvm.amdgcn.{name}()", f"%m{index} = mul i32 %i{index}, {stride}"]
        lines += [f"%s{index + 1} = add i32 %s{index}, %m{index}"]
    lines += [
        "%at = getelementptr i32, ptr addrspace(1) %out, i32 %s6",
        "store i32 %s6, ptr addrspace(1) %at",
    ]
    _, expectation = run(kernel("\n".join(lines), header="workgroup: 2x3x2; grid: 3x1x2"))
    out = expectation.buffers["%out"].contents.view(np.uint32)
    assert (out[:, :72] == np.arange(72)).all()


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("readfirstlane(i32 %x)", lambda x: x[:, :1]),
        ("readlane(i32 %x, i32 40)", lambda x: x[:, 40:41]),
        ("ds.bpermute(i32 %back, i32 %x)", lambda x: x[:, ::-1]),
        ("ds.swizzle(i32 %x, i32 1055)", lambda x: x[:, IDS ^ 1]),
        ("mov.dpp.i32(i32 %x, i32 27, i32 15, i32 15, i1 true)", lambda x: x[:, IDS ^ 3]),
        (
            "update.dpp.i32(i32 9, i32 %x, i32 273, i32 7, i32 15, i1 false)",
            lambda x: np.where((IDS % 16 == 0) | (IDS >= 48), 9, np.roll(x, 1, 1)),
        ),
        ("mbcnt.hi(i32 -1, i32 0)", lambda x: np.maximum(IDS, 32) - 32),
    ],
)
def test_across_a_wave(call, expected):
    x, r = words(f"%last = sub i32 63, %id\n%back = shl i32 %last, 2\n%r = call i32 @llvm.amdgcn.{call}")
    assert (r == expected(x)).all()


def test_poison_that_is_not_chosen_does_no_harm():
    x, r = words(
        "%p = shl i32 1, %x\n%small = icmp ult i32 %x, 32\n%r = select i1 %small, i32 %p, i32 0",
        header="strict: yes",
    )
    assert (r == np.where(x < 32, np.uint32(1) << x, 0)).all()


def test_stored_poison_and_the_payload_of_a_nan_match_anything():
    body = """
        %nan = fsub float 0x7FF0000000000000, 0x7FF0000000000000
        store {i32, float} {i32 poison, float 1.0}, ptr addrspace(1) %out
        %third = getelementptr i32, ptr addrspace(1) %out, i32 2
        store float %nan, ptr addrspace(1) %third"""
    out = run(kernel(body, header="workgroup: 1"))[1].buffers["%out"]
    assert np.flatnonzero(out.anything[0]).tolist() == [0, 1, 2, 3]
    assert out.nan_widths[0, :12].tolist() == [0] * 8 + [4, 0, 0, 0]


def test_a_visible_variable_is_an_output_and_starts_from_its_initializer():
    above = "@total = addrspace(1) global {i16, [2 x i32]} {i16 1, [2 x i32] [i32 2, i32 3]}"
    field = "getelementptr (i8, ptr addrspace(1) @total, i32 8)"
    _, expectation = run(kernel(f"atomicrmw add ptr addrspace(1) {field}, i32 1 monotonic", above=above))
    assert expectation.buffers["@total"].contents.view(np.uint32).tolist() == [[1, 2, 67]] * 2


def test_a_trace_tells_what_one_work_item_ran():
    text = kernel(
        "%low = trunc i32 %id to i1\nbr i1 %low, label %odd, label %end\nodd:\n"
        "store i32 %id, ptr addrspace(1) %to\nbr label %end\nend:"
    )
    told = {2: {}, 3: {}}
    for item, lines in told.items():
        run(text, trace=Trace(item, lines.__setitem__))
    assert told[3][line_of(text, "store")] == "3 to %out+12"
    assert told[2][line_of(text, "%slot =")] == "%slot = @lds+8"
    assert line_of(text, "store") not in told[2]


def test_an_atomic_with_a_poison_operand_may_return_anything():
    body = """
        %odd = and i32 %id, 1
        %amount = mul i32 %odd, 32
        %operand = shl i32 1, %amount
        %old = atomicrmw sub ptr addrspace(1) %from, i32 %operand monotonic
        store i32 %old, ptr addrspace(1) %to"""
    out = run(kernel(body, header="workgroup: 2"))[1].buffers["%out"]
    assert np.flatnonzero(out.anything[0]).tolist() == [4, 5, 6, 7]
