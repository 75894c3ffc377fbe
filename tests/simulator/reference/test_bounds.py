"""Floats with no single answer: every allowed result is within the bound, and a wrong one is not."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pytest

from checker.build_result import simulate
from checker.examine import examine
from checker.prepared import prepare
from kernel.case import read_case
from kernel.errors import Unsupported
from kernel.targets import target_named
from optimizer.compile import compile_one
from oracle.compare import differences
from oracle.compared import count_compared
from oracle.verdicts import Verdict
from simulator.floats import fma
from simulator.memory import Memory
from simulator.narrow_floats import BF16
from simulator.reference import run_reference
from simulator.runs import Run
from tests.dispatching import plain_dispatches
from tests.optimizer.samples import after_build
from tests.simulator.reference.running import BARRIER, kernel, run

LANES = 64
A, B, C, D = NUMBERS = np.random.default_rng(1).uniform(1, 4, (4, LANES)).astype(np.float32)
LOADS = "".join(
    f"%p{name} = getelementptr float, ptr addrspace(1) %from, i32 {LANES * row}\n"
    f"%{name} = load float, ptr addrspace(1) %p{name}\n"
    for row, name in enumerate("abcd")
)
EXP = "%e = call float @llvm.exp2.f32(float %a)\n"


def program(body, result="float", **parts):
    return kernel(f"{LOADS}{body}\nstore {result} %r, ptr addrspace(1) %to", **parts)


def expectation_of(body, numbers=NUMBERS, result="float", **parts):
    case, target = read_case(program(body, result, **parts)), target_named("gfx900")
    (dispatch,) = plain_dispatches(case, target)
    contents = (np.zeros(4 * LANES, np.uint8), np.array(numbers, np.float32).view(np.uint8).ravel())
    buffers = tuple(
        replace(old, contents=new[None]) for old, new in zip(dispatch.buffers, contents, strict=True)
    )
    return run_reference(case.module, replace(dispatch, buffers=buffers, inputs=1), target)


def rejected(expectation, words):
    """Which lanes the oracle finds wrong, if the output holds these words."""
    memories = {name: Memory.holding(name, each.contents) for name, each in expectation.buffers.items()}
    memories["%out"] = Memory.holding("%out", np.ascontiguousarray(words).view(np.uint8).reshape(1, -1))
    wrong = [each.wrong.reshape(LANES, 4).any(1) for each in differences(expectation, Run(memories))]
    return wrong[0] if wrong else np.zeros(LANES, np.bool_)


def stepped(numbers, ulps):
    return (numbers.astype(np.float32).view(np.int32) + ulps).view(np.float32)


def exactly(function, x):
    return function(x.astype(np.float64)).astype(np.float32)


E = exactly(np.exp2, A)
ORDERS = [a + b + c + d for a, b, c, d in itertools.permutations(NUMBERS)]

# The code, results that are allowed, and a distance in ulps that is not.
ALLOWED = {
    "exp2": ("%r = call float @llvm.exp2.f32(float %a)", [stepped(E, 1), stepped(E, -1)], 4),
    "exp": (
        "%r = call afn float @llvm.exp.f32(float %a)",
        [exactly(np.exp, A), exactly(np.exp2, A * np.float32(np.log2(np.e)))],
        20,
    ),
    "sqrt": ("%r = call float @llvm.sqrt.f32(float %a)", [np.sqrt(A)], 1),
    "rsq": ("%r = call float @llvm.amdgcn.rsq.f32(float %a)", [exactly(lambda x: x**-0.5, A)], 4),
    "arcp": ("%r = fdiv arcp float %a, %b", [A / B, A * stepped(1 / B, 1)], 7),
    "fpmath": ("%r = fdiv float %a, %b, !fpmath !{float 1.0}", [stepped(A / B, -1)], 5),
    "contract": (
        "%m = fmul contract float %a, %b\n%r = fadd contract float %m, %c",
        [fma(A, B, C), A * B + C],
        2,
    ),
    "no contract": ("%m = fmul float %a, %b\n%r = fadd float %m, %c", [A * B + C], 1),
    "fmuladd": (
        "%r = call float @llvm.fmuladd.f32(float %a, float %b, float %c)",
        [fma(A, B, C), A * B + C],
        2,
    ),
    "reassoc": (
        "%s = fadd fast float %a, %b\n%t = fadd fast float %s, %c\n%r = fadd fast float %t, %d",
        ORDERS,
        8,
    ),
    "distributed": (
        "%s = fadd fast float %a, %b\n%r = fmul fast float %s, %c",
        [A * C + B * C, (A + B) * C],
        6,
    ),
    "through LDS": (
        f"{EXP}store float %e, ptr addrspace(3) %slot\n{BARRIER}%j = xor i32 %id, 63\n"
        "%q = getelementptr i32, ptr addrspace(3) @lds, i32 %j\n%r = load float, ptr addrspace(3) %q",
        [stepped(E, 1)[::-1]],
        5,
    ),
    "across lanes": (
        f"{EXP}%w = bitcast float %e to i32\n%v = call i32 @llvm.amdgcn.ds.bpermute(i32 8, i32 %w)\n"
        "%r = bitcast i32 %v to float",
        [stepped(E, -1)[[2] * LANES]],
        5,
    ),
    "packed": (
        f"{EXP}%w = bitcast float %e to i32\n%l = zext i32 %w to i64\n%h = shl i64 %l, 32\n"
        "%o = or i64 %h, 77\n%v = bitcast i64 %o to <2 x float>\n%r = extractelement <2 x float> %v, i32 1",
        [stepped(E, 1)],
        5,
    ),
    "sign bit": (
        f"{EXP}%w = bitcast float %e to i32\n%v = xor i32 %w, -2147483648\n%r = bitcast i32 %v to float",
        [-stepped(E, 1)],
        5,
    ),
    "undecided select": (
        f"{EXP}%f = call float @llvm.amdgcn.exp2.f32(float %a)\n%t = fcmp olt float %e, %f\n"
        "%r = select i1 %t, float %e, float %f",
        [stepped(E, 1), stepped(E, -1)],
        5,
    ),
}


@pytest.mark.parametrize("name", ALLOWED)
def test_what_is_allowed_passes_and_a_little_more_does_not(name):
    body, allowed, too_far = ALLOWED[name]
    expectation = expectation_of(body)
    for result in allowed:
        assert not rejected(expectation, result).any()
    for direction in (1, -1):
        assert rejected(expectation, stepped(allowed[0], direction * too_far)).all()


def test_regrouping_allows_for_large_terms_that_cancel():
    large = np.full(LANES, 4096, np.float32)
    expectation = expectation_of(ALLOWED["reassoc"][0], [large, -large, C, D])
    assert not rejected(expectation, large + C + D - large).any()
    assert rejected(expectation, C + D + np.float32(0.01)).all()


def test_regrouping_allows_for_a_product_that_underflows_on_the_way():
    large, small = np.full(LANES, 1e15, np.float32), np.full(LANES, 1e-15, np.float32)
    tiny = (C * 1e-28).astype(np.float32)
    expectation = expectation_of(
        "%m = fmul fast float %a, %b\n%r = fmul fast float %m, %c", [large, small, tiny, D]
    )
    assert not rejected(expectation, small * tiny * large).any()


def test_a_product_that_underflows_in_doubles_keeps_its_sign_when_fused():
    body = (
        "%w = fpext float %a to double\n%m = fmul fast double %w, -1.0e-200\n"
        "%f = call double @llvm.fmuladd.f64(double %m, double 1.0e-200, double 0.0)\n"
        "%r = fptrunc double %f to float"
    )
    for zero in (0.0, -0.0):
        assert not rejected(expectation_of(body), np.full(LANES, zero, np.float32)).any()


def test_atomic_sums_may_come_in_any_order():
    body = (
        "%o = atomicrmw fadd ptr addrspace(1) %out, float %a monotonic\n"
        "%p = atomicrmw fsub ptr addrspace(1) %out, float %b monotonic\nret void\nnever:\n%r = fneg float %a"
    )
    expectation, chance = expectation_of(body), np.random.default_rng(2)
    for error in (0, 0, 0, 0.01):
        total = np.zeros(LANES, np.float32)
        total[0] = np.cumsum(chance.permutation(np.concatenate([A, -B])))[-1] + error
        assert rejected(expectation, total)[0] == bool(error)


def test_a_float_that_is_rounded_to_bfloat_by_hand_is_compared():
    body = (
        f"{EXP}%w = bitcast float %e to i32\n%h = lshr i32 %w, 16\n%l = and i32 %h, 1\n%s = add i32 %w, %l\n"
        "%t = add i32 %s, 32767\n%r = lshr i32 %t, 16"
    )
    ties = np.log2((1 + (2 * np.arange(LANES) + 1) / 256) * (1 + np.arange(LANES) % 2 / 999)).astype(
        np.float32
    )
    expectation = expectation_of(body, [ties, B, C, D], "i32")
    compared = count_compared([expectation])
    assert compared.exact and compared.bounded and not compared.ignored
    for ulps in (-1, 1):
        codes = BF16.encode(stepped(exactly(np.exp2, ties), ulps)).astype(np.uint32)
        assert not rejected(expectation, codes).any()
        assert rejected(expectation, codes + 2).all()


def test_an_integer_is_exact_only_where_the_whole_interval_agrees():
    whole = np.arange(LANES) % 2 == 0
    expectation = expectation_of(
        f"{EXP}%r = fptosi float %e to i32", [np.where(whole, 3, 2.5), B, C, D], "i32"
    )
    assert not rejected(expectation, np.where(whole, 7, 5).astype(np.int32)).any()
    assert (rejected(expectation, np.full(LANES, 6, np.int32)) == ~whole).all()


def test_a_bound_does_not_survive_arithmetic_on_its_bits():
    body = f"{EXP}%w = bitcast float %e to i32\n%v = mul i32 %w, 3\n%r = bitcast i32 %v to float"
    assert count_compared([expectation_of(body)]).ignored == 4 * LANES


def test_a_wide_bound_is_ignored():
    body = f"{EXP}%s = fsub float %e, %b\n%r = fmul float %s, %c"
    scales = np.where(np.arange(LANES) < 8, 1e9, 1)
    compared = count_compared([expectation_of(body, [A, np.where(scales > 1, E, 0), scales, D])])
    assert (compared.ignored, compared.bounded) == (4 * 8, 4 * (LANES - 8))


@pytest.mark.parametrize(
    ("flag", "attributes", "number", "other"),
    [("nsz", "", 0.0, -0.0), ("", '"denormal-fp-math-f32"="preserve-sign"', 1e-40, 0.0)],
)
def test_zeros_and_denormals_are_loose_only_if_the_kernel_says_so(flag, attributes, number, other):
    numbers = [np.where(np.arange(LANES) == 0, number, 1), B, C, D]
    words = np.where(np.arange(LANES) == 0, other, 1).astype(np.float32)
    loose = expectation_of(f"%r = fmul {flag} float %a, 1.0", numbers, attributes=attributes)
    assert not rejected(loose, words).any() and rejected(loose, words + 1).all()
    assert rejected(expectation_of("%r = fmul float %a, 1.0", numbers), words)[0]


@pytest.mark.parametrize("mcpu", ["gfx900", "gfx1200"])
def test_a_fused_product_of_doubles_does_not_overflow_before_it_meets_an_infinity(mcpu):
    body = """%wide = fpext float %a to double
        %huge = fmul double %wide, 1.0e244
        %near = call double @llvm.fmuladd.f64(double %huge, double -1.4, double %huge)
        %infinite = fmul double %huge, %huge
        %sum = call double @llvm.fma.f64(double %near, double %huge, double %infinite)
        %nan = fcmp uno double %sum, 0.0
        %r = select i1 %nan, float 1.0, float 2.0"""
    assert examine(program(body), [after_build("llvm:22", mcpu)]).judgement.verdict is Verdict.PASS


def test_a_minimum_of_a_flushed_denormal_and_zero_may_be_either():
    left = np.where(np.arange(LANES) % 2, 1, 1e-40).astype(np.float32)
    body, numbers = "%r = call float @llvm.minimumnum.f32(float %a, float 0.0)", [left, B, C, D]
    flushing = expectation_of(body, numbers, attributes='"denormal-fp-math-f32"="preserve-sign"')
    assert (rejected(flushing, left) == (left == 1)).all()
    assert not rejected(flushing, np.zeros(LANES, np.float32)).any()
    assert rejected(expectation_of(body, numbers), left).all()


@pytest.mark.parametrize("mcpu", ["gfx803", "gfx1200"])
def test_what_llvm_makes_of_the_functions_passes_with_all_bytes_compared(mcpu):
    names = ("sqrt", "log", "exp", "log10", "sin", "exp2", "log2", "cos")
    calls = "".join(f"%v{n + 1} = call float @llvm.{name}.f32(float %v{n})\n" for n, name in enumerate(names))
    text = program(
        f"%v0 = fadd float %a, 6.0\n{calls}%r = fdiv afn float %v8, %v0",
        above="\n".join(f"declare float @llvm.{name}.f32(float)" for name in names),
    )
    judgement = examine(text, [after_build("embedded", mcpu)]).judgement
    assert judgement.verdict is Verdict.PASS and judgement.detail.endswith("512 within bounds")


def test_a_quotient_whose_reciprocal_may_be_flushed_keeps_a_bound():
    divisors = np.where(np.arange(LANES) % 2, np.float32(2.0**127), B)
    expectation = expectation_of("%r = fdiv arcp afn float %a, %b", [A, divisors, C, D])
    assert not rejected(expectation, np.where(divisors > 4, np.float32(0), A / divisors)).any()
    assert not rejected(expectation, A / divisors).any()
    assert rejected(expectation, A / divisors + np.float32(1e-3)).all()


def stores_of_a_tie(workgroup, value):
    body = f"""%f = uitofp i32 3 to float
%e = call float @llvm.exp2.f32(float %f)
%tie = fcmp ogt float %e, 8.0
%r = select i1 %tie, i32 {value}, i32 {value}
store i32 %r, ptr addrspace(1) %out"""
    return run(kernel(body, header=f"workgroup: {workgroup}"))[1]


def test_the_lanes_of_a_wave_may_store_one_result_that_depends_on_rounding():
    assert count_compared([stores_of_a_tie(64, 7)]).ignored == 8
    with pytest.raises(Unsupported, match="depends on how floats are rounded"):
        stores_of_a_tie(128, 7)
    with pytest.raises(Unsupported):
        stores_of_a_tie(64, "%id")


def test_a_finding_gives_the_bound():
    text = program("%r = call float @llvm.exp2.f32(float %a)", above="declare float @llvm.exp2.f32(float)")
    build = after_build("embedded", "gfx900")
    wrong = compile_one(build, text).text.replace("v_exp_f32", "v_rcp_f32")
    detail = simulate(prepare(text, build), build, wrong).judgement.detail
    assert re.search(r"the value at byte 0 of %out is \S+ and should be from \S+ to \S+ ", detail)
