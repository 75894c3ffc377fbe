"""Kernels as clang emits them."""

from functools import cache

import numpy as np
import pytest

from checker.examine import examine
from kernel.case import read_case
from kernel.errors import InvalidCase, Unsupported
from kernel.targets import GCN_FAMILIES
from optimizer.builds import pair_for_flags
from optimizer.compilers import open_compiler
from oracle.verdicts import Verdict
from tests.kernel.sources import CASES, SOURCES, clang_ir
from tests.simulator.reference.running import run

compiler = cache(lambda: open_compiler("llvm:22"))


@pytest.mark.parametrize(
    ("source", "target"),
    [(SOURCES[index % len(SOURCES)], target) for index, target in enumerate(GCN_FAMILIES)],
    ids=lambda each: each.name,
)
def test_it_passes(source, target):
    judgement = examine(clang_ir(source, target.name), pair_for_flags(compiler(), target)).judgement
    assert judgement.verdict is Verdict.PASS, judgement.detail


def results(text, dtype):
    dispatch, expectation = run(text)
    before = [buffer.contents.view(dtype) for buffer in dispatch.buffers]
    after = [expectation.buffers[buffer.name].contents.view(dtype) for buffer in dispatch.buffers]
    return dispatch, before, after


@pytest.mark.parametrize("flags", [("-O2",), ("-O0", "-g")])
def test_the_reference_multiplies_matrices(flags):
    text = "; args: 3=32, 4=48, 5=2, 6=3\n" + clang_ir(CASES / "sources" / "gemm.cl", "gfx803", flags=flags)
    _, (a, b, c), after = results(text, np.float32)
    product = a[:, : 32 * 48].reshape(2, 32, 48) @ b[:, : 48 * 32].reshape(2, 48, 32)
    assert product.any() and (after[2][:, :1024] == 2 * product.reshape(2, -1) + 3 * c[:, :1024]).all()


@pytest.mark.parametrize("mcpu", ["gfx900", "redwood"])
def test_the_reference_counts_bytes(mcpu):
    _, (totals, data), after = results(clang_ir(CASES / "sources" / "histogram.cl", mcpu), np.uint32)
    counts = [np.bincount(row.view(np.uint8)[:1500], minlength=256) for row in data]
    assert (after[0][:, :256] - totals[:, :256] == counts).all()


def compiled(tmp_path, body):
    source = tmp_path / "kernel.cl"
    source.write_text(f"// workgroup: 4x2\n// grid: 3x1x2\nkernel void k(global uint *out) {{ {body} }}")
    return clang_ir(source, "gfx900")


def test_every_id_in_every_dimension(tmp_path):
    queries = [
        "local_id",
        "group_id",
        "global_id",
        "global_offset",
        "local_size",
        "global_size",
        "num_groups",
    ]
    stores = "".join(f"out[{4 * index} + d] = get_{name}(d);" for index, name in enumerate(queries))
    last = "get_global_id(0) == 11 && get_global_id(1) == 1 && get_global_id(2) == 1"
    text = compiled(
        tmp_path, f"if ({last}) for (int d = 0; d < 4; d++) {{ {stores} out[28] = get_work_dim(); }}"
    )
    assert results(text, np.uint32)[2][0][0, :29].tolist() == [
        *(3, 1, 0, 0, 2, 0, 1, 0, 11, 1, 1, 0, 0, 0, 0, 0),
        *(4, 2, 1, 1, 12, 2, 2, 1, 3, 1, 2, 1, 3),
    ]


def test_undefined_behaviour_inside_a_built_in_names_the_line_of_its_call(tmp_path):
    text = compiled(tmp_path, "if (get_local_id(0)) barrier(CLK_LOCAL_MEM_FENCE);")
    line = text[: text.index("call void @_Z7barrierj")].count("\n") + 1
    assert read_case(text).text.split("\n")[line - 1] == text.split("\n")[line - 1]
    with pytest.raises(InvalidCase, match=f"line {line}: .* barrier"):
        run(text)


def test_another_library_function_is_unsupported_by_name(tmp_path):
    with pytest.raises(Unsupported, match="_Z3sinf"):
        run(compiled(tmp_path, "out[0] = sin((float)out[1]);"))


VIRTUAL_CALL = """
struct Base { __attribute__((device)) virtual int f(int x) { return x + 1; } };
struct Derived : Base { __attribute__((device)) int f(int x) override { return x * 3; } };
__attribute__((global)) void k(int *data) {
  int *own = data + __builtin_amdgcn_workitem_id_x();
  Base base;
  Derived derived;
  *own = (*own & 1 ? &base : &derived)->f(*own & 255);
}
"""


@pytest.mark.parametrize("flags", [("-O2",), ("-O0", "-g")])
def test_a_virtual_call_passes_also_with_debug_information(tmp_path, flags):
    source, target = tmp_path / "virtual.hip", GCN_FAMILIES[2]
    source.write_text(VIRTUAL_CALL)
    text = clang_ir(source, target.name, flags=flags)
    judgement = examine(text, pair_for_flags(compiler(), target)).judgement
    assert judgement.verdict is Verdict.PASS, judgement.detail
