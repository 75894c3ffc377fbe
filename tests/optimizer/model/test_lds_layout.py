from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from checker.examine import examine
from kernel.case import read_case
from kernel.ir.layout import GCN_LAYOUT
from kernel.ir.lds import LdsVariable
from optimizer.faults.wrapper import Wrapped
from optimizer.model.lds_layout import LayoutFault, lower_lds, pack
from oracle.verdicts import Verdict
from tests.checker.kernels import FRAMES
from tests.optimizer.samples import after_build


def judgement_with(fault):
    build = after_build("embedded")
    compiler = Wrapped(build.compiler, "model", lambda module, layout: lower_lds(module, layout, fault))
    # With the larger variable of odd size, a layout by size alone is misaligned.
    text = FRAMES.read_text().replace("[65 x i8]", "[131 x i8]")
    return examine(text, [replace(build, compiler=compiler)]).judgement


def test_a_small_variable_fills_the_gap_before_an_aligned_one():
    sizes = {"@a": (20, 16), "@b": (16, 16), "@c": (12, 4)}
    packing = pack(LdsVariable(name, size, align, False) for name, (size, align) in sizes.items())
    assert (packing.offsets, packing.size) == ({"@a": 0, "@c": 20, "@b": 32}, 48)


def test_any_packing_is_aligned_and_disjoint_and_without_padding_where_sizes_allow():
    random = Random(1)
    for round_ in range(200):
        aligns = [1 << random.randrange(6) for _ in range(random.randrange(1, 9))]
        unit = [align if round_ % 2 else 1 for align in aligns]
        variables = {
            f"@{n}": LdsVariable(f"@{n}", unit[n] * random.randrange(1, 40), align, False)
            for n, align in enumerate(aligns)
        }
        packing = pack(variables.values())
        placed = [(packing.offsets[name], variables[name]) for name in packing.offsets]
        assert len(placed) == len(variables) and all(offset % each.align == 0 for offset, each in placed)
        assert all(offset + each.size <= following for (offset, each), (following, _) in pairwise(placed))
        assert round_ % 2 == 0 or packing.size == sum(each.size for each in variables.values())


def test_variables_become_structs_at_recorded_addresses():
    module = read_case(FRAMES.read_text()).module
    lower_lds(module, GCN_LAYOUT)
    ranges = {
        name: module.metadata_integers(variable.metadata["!absolute_symbol"])
        for name, variable in module.variables.items()
        if variable.metadata
    }
    assert ranges == {
        "@llvm.amdgcn.module.lds": [0, 1],
        "@llvm.amdgcn.kernel.first.lds": [512, 513],
        "@llvm.amdgcn.kernel.second.lds": [512, 513],
    }
    assert module.variables.keys() - ranges.keys() == {"@listed", "@tail", "@llvm.used"}
    assert [module.attribute(kernel, "amdgpu-lds-size") for kernel in module.kernels] == ["707", "577", "512"]


def test_llvm_compiles_the_result_correctly():
    assert judgement_with(None).verdict is Verdict.PASS


@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        (LayoutFault.FIELD_ALIGNMENT_IGNORED, "misaligned"),
        (LayoutFault.CONSTANT_USE_MISSED, "no-space"),
        (LayoutFault.PAYS_FOR_OTHER_KERNELS, "unreachable-variable"),
        (LayoutFault.USED_LIST_NOT_UPDATED, "stale-reference"),
        (LayoutFault.RANGE_SPANS_STRUCT, "absolute-symbol"),
        (LayoutFault.MODULE_STRUCT_FORGOTTEN, "too-small"),
    ],
)
def test_a_fault_breaks_the_rule_that_it_aims_at(fault, rule):
    assert rule in [failure.rule for failure in judgement_with(fault).failures]
