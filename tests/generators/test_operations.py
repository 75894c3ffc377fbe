"""The table of operations, and the shapes that are built on it."""

import ast
import re
from functools import cache

import pytest

from generators.cases import generate
from generators.operations.idioms import IDIOMS, NUMBERS
from generators.operations.roles import ROLES
from generators.operations.table import FAMILIES, OPERATIONS
from generators.policy import general_policy, load_profile
from generators.shapes.table import PROBES
from kernel.case import read_case
from kernel.ir.graphs import edges_of, reachable
from kernel.targets import target_named


@cache
def sample(profile, count=60):
    return [generate(load_profile(profile), 2, n, target_named("gfx950")) for n in range(count)]


def test_the_table_names_only_what_exists():
    assert list(FAMILIES) == list(general_policy().weights["families"])
    assert len(OPERATIONS) == sum(map(len, FAMILIES.values()))
    for operation in OPERATIONS.values():
        assert {spec.partition(":")[2] for spec in operation.operands} <= set(ROLES), operation.name
        assert operation.probe in ("", *PROBES), operation.name


def test_idioms_call_operations_of_the_table():
    assert set(IDIOMS) <= set(FAMILIES)
    for idiom in (idiom for family in IDIOMS.values() for idiom in family):
        calls = [node for node in ast.walk(idiom.formula) if isinstance(node, ast.Call)]
        for call in calls:
            assert len(call.args) <= len(OPERATIONS[call.func.id.lower()].operands), ast.unparse(call)
            names = {each.id for each in call.args if isinstance(each, ast.Name)}
            assert names <= {*"abcdkl", *NUMBERS}, ast.unparse(call)


@pytest.mark.parametrize(
    ("profile", "pattern"),
    [
        ("operations", r"\bi128\b"),
        ("operations", r"\bi(24|48|17|33)\b"),
        ("operations", r"<[357] x (half|bfloat|float)>"),
        ("operations", r"<i16 (-?\d+), i16 (?!\1>)"),
        ("operations", r"fcmp (nnan )?u"),
        ("operations", r"; aim: rounding"),
        ("atomics", r"atomicrmw u(inc|dec)_wrap .* i64"),
        ("atomics", r"atomicrmw \w+ ptr addrspace\(7\)"),
        ("atomics", r"load volatile ptr, (?s:.*)atomicrmw \w+ ptr %"),
        ("operations", r"load (half|float), .*!invariant.load"),
        ("buffers", r"define internal .*ptr addrspace\(7\)"),
        ("matrices", r"mfma.*\n.*iglp.opt"),
        ("control", r"switch(?s:.*)unreachable"),
        ("control", r'"=a,0"'),
        ("control", r'"=s,0"'),
        ("libraries", r"load.*lds.*!alias.scope"),
        ("libraries", r"memmove.p3.p3.i64\(.*, i64 %"),
        ("libraries", r"global \[[34]\d{4} x i32\]"),
    ],
)
def test_the_profile_reaches_the_shape(profile, pattern):
    assert any(re.search(pattern, text) for text in sample(profile))


def has_cycle_with_two_entries(function):
    edges = edges_of(function)
    for block in edges:
        cycle = {each for each in reachable(edges, edges[block]) if block in reachable(edges, edges[each])}
        if len({to for each in edges.keys() - cycle for to in edges[each] if to in cycle}) > 1:
            return True
    return False


def test_some_graphs_are_irreducible_and_most_are_not():
    kernels = [read_case(text).module.kernels[0] for text in sample("control")]
    assert 0 < sum(map(has_cycle_with_two_entries, kernels)) < len(kernels) / 2


def test_a_limit_on_registers_leaves_room_for_the_widest_matrix_product():
    limits = [
        int(limit[1])
        for text in sample("matrices", 200)
        if "<32 x float> @llvm.amdgcn.mfma" in text and (limit := re.search(r'num-vgpr"="(\d+)', text))
    ]
    assert min(limits) > 2 * 32


def test_no_block_has_two_strategies_for_interleaving():
    blocks = [block for text in sample("matrices") for block in text.split("\n\n")]
    assert max(block.count("call void @llvm.amdgcn.iglp.opt") for block in blocks) == 1
