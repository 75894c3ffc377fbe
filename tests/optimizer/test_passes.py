import pytest

from optimizer import passes
from optimizer.compile import compile_many, compile_one
from optimizer.passes import ir_after, ir_around_pass, list_passes, module_after, with_limit
from optimizer.results import Assembly, Crash
from tests.optimizer.samples import after_build, kernel, known_bug

USES_LDS = kernel(
    "  store volatile i32 %i, ptr addrspace(3) @lds\n"
    "  %next = getelementptr i32, ptr addrspace(1) %out, i32 1\n"
    "  store i32 1, ptr addrspace(1) %out\n"
    "  store i32 %i, ptr addrspace(1) %next",
    "@lds = internal addrspace(3) global i32 undef",
)


@pytest.mark.parametrize("spec", ["embedded", "llvm:15", "llvm:19", "llvm:22"])
def test_passes_have_todays_names(spec):
    names = list_passes(after_build(spec, flags=["-opt-O3"]), USES_LDS)
    expected = ["instcombine", "load-store-vectorizer", "amdgpu-isel", "si-load-store-opt", "postmisched"]
    assert sorted(expected, key=names.index) == expected


@pytest.mark.parametrize("flags", [(), ("-opt-O3",)])
def test_the_limit_stops_just_before_the_guilty_pass(flags):
    build, text = after_build("embedded", "gfx90a", flags), known_bug("lsv-overlap")
    names = list_passes(build, text)
    assert names[-1] == "load-store-vectorizer"
    results = [compile_many(with_limit(build, len(names) - fewer), [text, text]) for fewer in (0, 1)]
    assert [[type(result) for result in both] for both in results] == [[Crash] * 2, [Assembly] * 2]


def test_a_new_limit_replaces_the_old():
    build = after_build("llvm:22")
    assert compile_one(with_limit(build, 0), USES_LDS) != compile_one(build, USES_LDS)
    assert compile_one(with_limit(with_limit(build, 0), 1000), USES_LDS) == compile_one(build, USES_LDS)


@pytest.mark.parametrize("spec", ["embedded", "llvm:19", "llvm:22"])
def test_the_ir_around_a_pass_shows_its_work_and_compiles(spec):
    build = after_build(spec)
    before, after = ir_around_pass(build, USES_LDS, "load-store-vectorizer")
    assert "store <2 x i32>" not in before
    assert "store <2 x i32>" in after
    assert isinstance(compile_one(build, before), Assembly)
    assert "@llvm.amdgcn.kernel.k.lds =" in ir_after(build, USES_LDS, "amdgpu-lower-module-lds")
    assert ir_after(build, USES_LDS, "no-such-pass") is None


@pytest.mark.parametrize("spec", ["embedded", "llvm:15", "llvm:22"])
def test_the_module_after_a_pass_is_its_dump_and_needs_none(spec, monkeypatch):
    build = after_build(spec)
    dump = ir_after(build, USES_LDS, "amdgpu-lower-module-lds")
    monkeypatch.delattr(passes, "ir_after")
    assert module_after(build, USES_LDS, "amdgpu-lower-module-lds").strip() == dump.strip()


def test_there_is_no_module_after_a_pass_that_is_switched_off():
    build = after_build("llvm:22", flags=["-amdgpu-enable-lower-module-lds=0"])
    assert module_after(build, USES_LDS, "amdgpu-lower-module-lds") is None
