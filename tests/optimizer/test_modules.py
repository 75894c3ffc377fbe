import pytest

from generators.cases import generate
from generators.policy import load_profile
from optimizer import modules
from optimizer.compile import compile_many, compile_one
from optimizer.results import Assembly, Crash, Refusal
from tests.optimizer.samples import TOO_MUCH_LDS, after_build, kernel, known_bug, storing, words, wrapper


def with_table(last):
    """Uses every kind of name that joining must keep apart."""
    return kernel(
        "  %at = getelementptr %entry, ptr addrspace(4) @table, i32 %i\n"
        "  %v = load i32, ptr addrspace(4) %at, !range !0\n"
        "  store volatile i32 %v, ptr addrspace(3) @lds\n"
        "  store i32 %v, ptr addrspace(1) %out",
        f"%entry = type [{last} x i32]\n"
        f"@lds = internal addrspace(3) global [{last} x i32] undef\n"
        f"@table = private unnamed_addr addrspace(4) constant [2 x i32] [i32 1, i32 {last}]\n"
        f"!0 = !{{i32 0, i32 {last + 1}}}",
    )


@pytest.mark.parametrize(
    ("spec", "mcpu", "flags", "profile"),
    [
        ("llvm:22", "gfx942", (), "default"),
        ("llvm:22", "gfx1200", ("-global-isel", "-global-isel-abort=0"), "default"),
        ("llvm:19", "gfx1030", ("-opt-O3",), "default"),
        ("llvm:22", "gfx803", (), "default"),
        ("llvm:15", "gfx900", (), None),
        ("llvm:22", "cypress", (), None),
    ],
)
def test_a_shared_case_reads_like_the_case_alone(spec, mcpu, flags, profile):
    build = after_build(spec, mcpu, flags)
    generated = [
        generate(load_profile(profile), 1, number, build.target) for number in range(8 if profile else 0)
    ]
    texts = [with_table(3), *generated, with_table(5)]
    shared = [
        (text, result)
        for text, result in zip(texts, compile_many(build, texts), strict=True)
        if isinstance(result, Assembly) and result.shared
    ]
    assert len(shared) > len(texts) // 2
    for text, result in shared:
        assert words(result) == words(compile_one(build, text))


def test_a_constant_that_opt_merged_across_cases_is_not_lost():
    build = after_build("llvm:22", flags=["-opt-O3"])
    alone = words(compile_one(build, with_table(3)))
    assert [words(result) for result in compile_many(build, [with_table(3)] * 2)] == [alone, alone]


@pytest.mark.parametrize(
    "above",
    [
        "define void @helper() {\n  ret void\n}",
        "declare void @external()",
        "@dynamic = external addrspace(3) global [0 x i32]",
        '@llvm.used = appending global [0 x ptr] [], section "llvm.metadata"',
        '@text = addrspace(4) constant [2 x i8] c"#0"',
        "@0 = addrspace(3) global i32 undef",
        "!llvm.module.flags = !{}",
    ],
)
def test_a_case_that_depends_on_its_module_goes_alone(above):
    assert modules.can_share(kernel(above="; define @0 #1 in a comment"))
    assert not modules.can_share(kernel(above=above))


def test_a_crash_or_a_refusal_costs_only_its_case():
    texts = [storing(1000 + number) for number in range(12)]
    texts[2], texts[5], texts[9] = known_bug("alloca-lds-launder"), TOO_MUCH_LDS, kernel("  nonsense")
    results = compile_many(after_build("llvm:19"), texts)
    failures = {
        index: type(result) for index, result in enumerate(results) if not isinstance(result, Assembly)
    }
    assert failures == {2: Crash, 5: Refusal, 9: Refusal}
    assert "line 3" in results[9].detail
    assert all(hex(1000 + index) in results[index].text for index in range(12) if index not in failures)


def test_starts_are_few_even_with_a_failure(tmp_path):
    log = tmp_path / "starts"
    build = after_build(wrapper(tmp_path, f"echo >> {log}"))
    build.compiler.shares_modules = True

    def starts(texts):
        log.write_text("")
        compile_many(build, texts)
        return len(log.read_text())

    texts = [storing(number) for number in range(2 * modules.MAX_CASES)]
    assert starts(texts) == 2
    # The module, the cases on either side of the culprit, and the culprit with and without promoted allocas.
    assert starts([*texts[:10], TOO_MUCH_LDS, *texts[:20]]) == 5


def test_a_wrapper_script_gets_each_case_alone(tmp_path):
    build = after_build(wrapper(tmp_path, 'ir=$(printf "%s\\n" "$ir" | sed "/@k(/{n;s/4097/4098/}")'))
    assert all("0x1002" in result.text for result in compile_many(build, [storing(4097)] * 3))
