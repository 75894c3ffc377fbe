import pytest

from optimizer.compile import compile_many, compile_one, compiler_seconds
from optimizer.results import Assembly, Crash, Refusal
from tests.optimizer.samples import TOO_MUCH_LDS, after_build, kernel, known_bug, storing

BOTH = pytest.mark.parametrize("spec", ["embedded", "llvm:22"])


@BOTH
@pytest.mark.parametrize("flags", [(), ("-opt-O3",)])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (kernel("  %a = frobnicate i32 1"), "line 3: expected instruction opcode"),
        (kernel("  %a = add i32 %b, 1\n  %b = add i32 1, 1"), "does not dominate"),
        (TOO_MUCH_LDS, "exceeds limit"),
    ],
)
def test_a_case_at_fault_is_refused(spec, flags, text, cause):
    result = compile_one(after_build(spec, flags=flags), text)
    assert isinstance(result, Refusal)
    assert cause in result.detail


@BOTH
@pytest.mark.parametrize(
    ("mcpu", "flags", "text"),
    [
        ("redwood", (), kernel("  fence release")),
        ("redwood", (), kernel("  %p = inttoptr i32 %i to ptr\n  store i32 1, ptr %p")),
        ("redwood", (), kernel("  store i32 %i, ptr addrspace(1) @g", "@g = addrspace(1) global i32 0")),
        (
            "gfx900",
            (),
            kernel(
                "  %v = call i32 @llvm.amdgcn.udot8(i32 %i, i32 %i, i32 0, i1 0)\n  store i32 %v, ptr null"
            ),
        ),
        (
            "gfx900",
            (),
            kernel(
                "  %d = sitofp i32 %i to double\n  %v = call double @llvm.sin.f64(double %d)\n"
                "  store double %v, ptr addrspace(1) %out"
            ),
        ),
        ("gfx900", ("-global-isel",), kernel("  %v = sitofp i32 %i to fp128\n  store fp128 %v, ptr null")),
    ],
)
def test_what_a_back_end_does_not_offer_is_no_crash(spec, mcpu, flags, text):
    result = compile_one(after_build(spec, mcpu, flags), text)
    assert isinstance(result, Refusal)
    assert "line " not in result.detail


@BOTH
def test_r600_dying_of_what_it_should_handle_is_a_crash(spec):
    branch = kernel("  br label %on\non:\n  store i32 %i, ptr addrspace(1) %out")
    assert isinstance(compile_one(after_build(spec, "redwood", ["-O0"]), branch), Crash)


def test_an_assertion_costs_only_its_case_and_has_one_rule():
    overlap = known_bug("lsv-overlap")
    texts = [
        storing(1001),
        overlap,
        storing(1002),
        overlap.replace("@k", "@other"),
        TOO_MUCH_LDS,
        storing(1003),
    ]
    build = after_build("embedded", "gfx90a")
    results = compile_many(build, texts)
    assert [type(result) for result in results] == [Assembly, Crash, Assembly, Crash, Refusal, Assembly]
    assert results[1].rule == results[3].rule
    assert results[1].rule.startswith("LoadStoreVectorizer.cpp: splitChainByAlignment: Assertion")
    unmarked = [Assembly(each.text) if isinstance(each, Assembly) else each for each in results]
    assert unmarked == [compile_one(build, text) for text in texts]


def test_a_bare_signal_is_named_by_its_pass():
    result = compile_one(after_build("llvm:19"), known_bug("alloca-lds-launder"))
    assert result.rule.startswith("SIGSEGV in 'Early CSE' at llvm::simplifyLoadInst")


@BOTH
def test_a_file_made_for_another_chip_is_retargeted(spec):
    foreign = 'target triple = "x86_64-linux"\ntarget datalayout = "e-p:32:32"\n' + storing(5).replace(
        "nounwind", '"target-cpu"="gfx1100" "target-features"="+gfx11-insts,+wavefrontsize32"'
    )
    build = after_build(spec, "gfx900")
    assert compile_one(build, foreign) == compile_one(build, storing(5))


@BOTH
def test_the_builds_features_beat_the_functions(spec):
    text = storing(5).replace(
        "nounwind", '"target-cpu"="gfx1030" "target-features"="+wavefrontsize32,+cumode"'
    )
    assembly = compile_one(after_build(spec, "gfx1030", ["-mattr=+wavefrontsize64"]), text).text
    assert ".amdhsa_wavefront_size32 0" in assembly
    assert ".amdhsa_workgroup_processor_mode 0" in assembly


@pytest.mark.parametrize("spec", ["embedded", "llvm:15"])
def test_opt_runs_in_front_and_knows_the_size_of_an_lds_pointer(spec):
    text = kernel(
        "  %end = getelementptr [1000 x ptr addrspace(3)], ptr addrspace(1) null, i32 1\n"
        "  %size = ptrtoint ptr addrspace(1) %end to i32\n"
        "  %stored = call i32 @same(i32 %size)\n"
        "  store i32 %stored, ptr addrspace(1) %out",
        "define internal i32 @same(i32 %x) {\n  ret i32 %x\n}",
    )
    assembly = compile_one(after_build(spec, flags=["-opt-O3"]), text).text
    assert "s_swappc" not in assembly
    assert hex(4000) in assembly


def test_options_do_not_leak_from_one_embedded_build_into_the_next():
    text = known_bug("dot4-xor")
    plain = compile_one(after_build("embedded"), text)
    assert compile_one(after_build("embedded", flags=["-global-isel"]), text) != plain
    assert compile_one(after_build("embedded"), text) == plain


@BOTH
def test_compiler_time_is_booked(spec):
    build, start = after_build(spec), compiler_seconds()
    compile_one(build, storing(1))
    assert compiler_seconds() > start


def test_a_type_that_an_intrinsic_does_not_take_is_no_crash():
    text = kernel(
        "  %v = call i64 @llvm.amdgcn.ubfe.i64(i64 0, i32 %i, i32 1)\n  store i64 %v, ptr addrspace(1) %out"
    )
    result = compile_one(after_build("iree:3.14.0"), text)
    assert isinstance(result, Refusal)
    assert "only supports i32" in result.detail
