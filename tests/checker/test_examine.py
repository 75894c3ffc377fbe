"""Verdicts on files in the style of LLVM's tests, and on compilers that print something else."""

import shlex

import pytest

from checker.examine import examine
from kernel.case import read_case
from kernel.targets import target_named
from oracle.verdicts import Verdict
from tests.optimizer.samples import after_build, kernel, llc_path, script, storing


def judged(text, spec="embedded", mcpu="gfx900"):
    return examine(text, [after_build(spec, mcpu)]).judgement


def test_a_pass_names_the_kernels_that_have_no_output():
    only_lds = kernel("store i32 %i, ptr addrspace(3) @v", "@v = addrspace(3) global i32 undef")
    assert judged(only_lds).detail.endswith("no output to compare from @k")
    assert judged(storing(1)).detail == "every build agrees with the reference; bytes compared: 8 exactly"


def test_one_undefined_kernel_does_not_hide_that_the_others_pass():
    judgement = judged(storing(1) + "define amdgpu_kernel void @bad() {\n  unreachable\n}\n")
    assert judgement.verdict is Verdict.INVALID
    assert judgement.detail.startswith("bad: ") and "pass: 1 of 2" in judgement.detail


def test_a_kernel_may_have_a_section_of_its_own():
    assert judged(storing(1).replace("#0 {", '#0 section "kernels" {')).verdict is Verdict.PASS


def test_a_variable_in_a_section_of_its_own_may_be_written():
    text = kernel("store i32 %i, ptr addrspace(1) @g", '@g = addrspace(1) global i32 5, section "mine"')
    assert judged(text).verdict is Verdict.PASS


def test_a_huge_variable_that_the_kernel_never_touches_is_refused_unread():
    text = kernel(above="@g = addrspace(4) constant [100000000 x i8] zeroinitializer")
    judgement = judged(text)
    assert judgement.verdict is Verdict.UNSUPPORTED and "64 MiB" in judgement.detail


def test_the_launch_gives_a_dynamic_alloca_the_stack_that_it_needs():
    body = """
  %count = mul i32 %i, 100
  %block = alloca i32, i32 %count, addrspace(5)
  %last = getelementptr i32, ptr addrspace(5) %block, i32 9999
  store volatile i32 %i, ptr addrspace(5) %last
  %back = load volatile i32, ptr addrspace(5) %last
  store i32 %back, ptr addrspace(1) %out"""
    assert judged("; args: i=100\n" + kernel(body)).verdict is Verdict.PASS


def test_a_run_line_may_call_gfx8_by_its_code_name():
    text = "; RUN: llc -mcpu=tahiti < %s\n; RUN: llc -mcpu=tonga < %s\n" + storing(1)
    assert target_named(read_case(text).launch.mcpu).family == "gfx803"


@pytest.mark.parametrize("edit", ["15,$d", "s/.*/hello/", "/^k:/d"])
def test_output_without_the_kernel_is_no_pass_and_no_finding(tmp_path, edit):
    llc = shlex.quote(str(llc_path()))
    body = f'[ "$1" = --version ] && exec {llc} "$@"\n{llc} "$@" | sed {shlex.quote(edit)}'
    judgement = judged(storing(1), script(tmp_path / "my-llc", body))
    assert judgement.verdict is Verdict.UNSUPPORTED and "lacks the code" in judgement.detail
