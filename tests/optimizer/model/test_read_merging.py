import re

import pytest

from checker.prepared import prepare_case
from kernel.case import read_case
from kernel.ir.layout import GCN_LAYOUT
from kernel.ir.reader import read_module
from kernel.ir.writer import write_module
from kernel.targets import target_named
from optimizer.model.read_merging import MergeFault, merge_reads
from tests.checker.kernels import BARRIER, DEPTH, gemm, with_row


def two_reads(between, second="%p6"):
    return with_row(f"""
  %a = load i32, ptr addrspace(3) %p1
  {between}
  %b = load i32, ptr addrspace(3) {second}
  %d = sub i32 %a, %b
  store i32 %d, ptr addrspace(1) %to""")


def merged(text, fault=None):
    module = read_module(text)
    return merge_reads(module, GCN_LAYOUT, fault), write_module(module)


def output(text):
    [expected_run] = prepare_case(read_case(text), target_named("gfx900")).expected_runs
    return expected_run.expectation.buffers["%out"].contents.tobytes()


@pytest.mark.parametrize(
    "between",
    [
        "%same = load i32, ptr addrspace(3) %p1",
        "store i32 %x, ptr addrspace(3) %p2",
        "store i32 %x, ptr addrspace(1) %to",
        "store i32 %a, ptr addrspace(3) %p1",
    ],
)
def test_a_read_moves_past_what_cannot_change_it(between):
    pairs, text = merged(two_reads(between))
    assert pairs == 1 and output(text) == output(two_reads(between))


OBSTACLES = {
    MergeFault.READ_PAST_ALIASING_STORE: "store i32 %x, ptr addrspace(3) %p1",
    MergeFault.COMPANIONS_UNCHECKED: "store i32 %a, ptr addrspace(3) %p6",
    MergeFault.PARTIAL_OVERLAP_MISSED: "store i64 7, ptr addrspace(3) %p0",
    MergeFault.OTHER_BASE_TRUSTED: """%low = and i32 %x, 1
  %either = getelementptr i32, ptr addrspace(3) %p0, i32 %low
  store i32 7, ptr addrspace(3) %either""",
}


@pytest.mark.parametrize("fault", OBSTACLES)
def test_only_a_faulty_pass_moves_a_read_past_an_obstacle(fault):
    text = two_reads(OBSTACLES[fault])
    assert merged(text)[0] == 0
    assert output(merged(text, fault)[1]) != output(text)


def test_only_a_faulty_pass_moves_a_read_past_a_barrier():
    assert merged(two_reads(BARRIER))[0] == 0
    assert merged(two_reads(BARRIER), MergeFault.READ_PAST_BARRIER)[0] == 1


def test_neighbours_become_one_vector_load_in_the_order_of_memory():
    text = two_reads("", second="%p0")
    assert re.search(r"load <2 x i32>, ptr addrspace\(3\) %p0", merged(text)[1])
    assert (
        output(merged(text)[1]) == output(text) != output(merged(text, MergeFault.VECTOR_HALVES_SWAPPED)[1])
    )


def test_every_read_of_the_gemm_loop_is_paired():
    pairs, text = merged(gemm())
    assert pairs == 2 * DEPTH and output(text) == output(gemm())
