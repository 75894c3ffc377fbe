"""Merges and reorderings, as seen between real before and after builds."""

import re

import pytest

from checker.examine import examine, examine_many
from generators.cases import generate
from generators.policy import load_profile
from kernel.targets import target_named
from optimizer.builds import pair_for_flags
from optimizer.compilers import open_compiler
from oracle.verdicts import Verdict
from tests.checker.kernels import BARRIER, DEPTH, gemm, kernel, with_row


def pair(mcpu="gfx900", flags=()):
    return pair_for_flags(open_compiler("embedded"), target_named(mcpu), flags)


def evidence(text, builds=None):
    examination = examine(text, builds or pair())
    assert examination.judgement.verdict is Verdict.PASS, examination.judgement.detail
    return {name for name in examination.coverage if not name.startswith("opcode:")}


def merges(text, builds=None):
    return evidence(text, builds) - {"reordering"}


def difference(first, second, between="", space=3):
    return f"""
  %a = load i32, ptr addrspace({space}) {first}
  {between}
  %b = load i32, ptr addrspace({space}) {second}
  %d = sub i32 %a, %b
  store i32 %d, ptr addrspace(1) %to"""


@pytest.mark.parametrize("mcpu", ["gfx900", "gfx1200"])
def test_two_reads_of_one_base_are_a_read2(mcpu):
    assert merges(with_row(difference("%p1", "%p6")), pair(mcpu)) == {"merge:lds", "merge:read2"}


def test_aligned_neighbours_are_one_wide_read():
    body = difference("%p0, align 8", "%p1")
    assert merges(with_row(body)) == {"merge:lds", "merge:wide-lds"}


def test_reads_on_both_sides_of_a_barrier_do_not_merge():
    assert merges(with_row(difference("%p1", "%p6", BARRIER))) == set()


@pytest.mark.parametrize("mcpu", ["gfx900", "gfx1100"])
def test_writes_a_plane_apart_are_a_write2_st64(mcpu):
    body = """
  %low = getelementptr inbounds i32, ptr addrspace(3) @planes, i32 %id
  %high = getelementptr inbounds i32, ptr addrspace(3) %low, i32 512
  store i32 %x, ptr addrspace(3) %low
  store i32 %id, ptr addrspace(3) %high"""
    text = kernel("@planes = internal addrspace(3) global [1024 x i32] undef", body)
    assert merges(text, pair(mcpu)) == {"merge:lds", "merge:write2", "merge:st64"}


@pytest.mark.parametrize(("base", "kind"), [("%from", "merge:global"), ("%in", "merge:scalar")])
def test_global_loads_merge_by_lane_or_as_scalars(base, kind):
    pointers = "".join(
        f"%g{n} = getelementptr inbounds i32, ptr addrspace(1) {base}, i32 {n}\n" for n in (4, 5)
    )
    assert merges(kernel("", pointers + difference("%g4", "%g5", space=1))) == {kind}


def test_neither_kernel_arguments_nor_one_load_split_into_a_read2_count():
    body = "%wide = load i64, ptr addrspace(3) %p1, align 4\n  store i64 %wide, ptr addrspace(1) %to"
    examination = examine(with_row(body), pair())
    assert "opcode:ds_read2_b32" in examination.coverage
    assert not any(name.startswith("merge:") for name in examination.coverage)


def test_a_merge_in_place_is_no_reordering_and_one_across_another_read_is():
    filled = "%own = getelementptr inbounds [4 x i32], ptr addrspace(3) @v, i32 %id\n"
    filled += "%far = getelementptr inbounds i32, ptr addrspace(3) %own, i32 3\n"
    variable = "@v = internal addrspace(3) global [256 x i32] undef"
    stores = "store i32 %x, ptr addrspace(3) %own\n store i32 %x, ptr addrspace(3) %far"
    assert evidence(kernel(variable, filled + stores)) == {"merge:lds", "merge:write2"}
    between = "%c = load i8, ptr addrspace(3) %p3\n"
    kept = "\n%next = getelementptr i8, ptr addrspace(1) %to, i32 8\n store i8 %c, ptr addrspace(1) %next"
    assert "reordering" in evidence(with_row(difference("%p1", "%p6", between) + kept))


@pytest.mark.parametrize("mcpu", ["gfx900", "gfx942", "gfx1100"])
def test_every_read_of_the_gemm_loop_is_paired_and_the_output_is_right(mcpu):
    before, after = pair(mcpu)
    examination = examine(gemm(), [before, after])
    assert examination.judgement.verdict is Verdict.PASS
    assert "merge:read2" in examination.coverage

    def reads(build):
        return re.findall(r"\bds_(?:read|load)(2|_2addr|)_b32\b", examination.assemblies[build.label])

    assert reads(before) == [""] * (4 * DEPTH)
    assert len(reads(after)) == 2 * DEPTH and all(reads(after))


def test_the_merge_profile_merges_in_lds():
    builds, profile = pair(), load_profile("merge")
    cases = [(generate(profile, 1, number, builds[0].target), builds) for number in range(20)]
    assert sum("merge:lds" in examination.coverage for examination in examine_many(cases)) >= 14
