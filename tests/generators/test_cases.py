import os
import re
import subprocess
import sys
from functools import cache
from statistics import median

import pytest
from msgspec.structs import replace

from generators.cases import generate
from generators.policy import built_in_profiles, load_profile
from generators.shapes.table import SHAPES
from kernel.targets import target_named

GFX900 = target_named("gfx900")


@cache
def sample(profile, mcpu="gfx900", count=500):
    return [generate(load_profile(profile), 1, n, target_named(mcpu)) for n in range(count)]


def share(texts, pattern):
    return sum(re.search(pattern, text) is not None for text in texts) / len(texts)


def test_a_case_depends_only_on_profile_seed_number_and_target_and_writes_no_file(tmp_path):
    # Hypothesis mines local modules for constants, and has other settings where CI is set.
    (tmp_path / "constants.py").write_text("NUMBERS = (1234567, 7654321, 4242, 99999)")
    script = (
        "import constants\n"
        "from tests.generators.test_cases import *\n"
        "for n in (9, 3, 7): print(generate(load_profile('default'), 1, n, GFX900), end='')"
    )
    search_path = os.pathsep.join(map(os.path.abspath, sys.path))
    elsewhere = subprocess.run(
        [sys.executable, "-B", "-c", script],
        cwd=tmp_path,
        env=os.environ | {"CI": "1", "PYTHONHASHSEED": "12345", "PYTHONPATH": search_path},
        capture_output=True,
        text=True,
        check=True,
    )
    texts = sample("default")
    assert elsewhere.stdout == texts[9] + texts[3] + texts[7]
    assert [path.name for path in tmp_path.iterdir()] == ["constants.py"]
    assert len({re.sub("; seed.*", "", text) for text in texts}) == len(texts)
    assert generate(load_profile("default"), 2, 9, GFX900) != texts[9]


def test_a_typical_kernel_has_100_to_250_lines_and_size_multiplies_its_work():
    assert 100 <= median(text.count("\n") for text in sample("default")) <= 250
    profile = load_profile("general")
    large = replace(profile, policies=(replace(profile.policies[0], size=10),))
    assert 1000 <= median(generate(large, 1, n, GFX900).count("\n") for n in range(15)) <= 2500


@pytest.mark.parametrize(
    "pattern",
    [
        r"load <4 x i32>, ptr addrspace\(3\)",
        r"load i8, ptr addrspace\(1\)",
        r"load .*, ptr addrspace\(4\)",
        r"load i32, .* align 1\n",
        r"load <3 x i16>",
        r"load volatile",
        r"(load|store) <?\{",
        r"add i8 .*\n(.*\n)*.*zext i8 .* to i64",
        r"sub nuw nsw i32 \d+, %",
        r"getelementptr .*, i\d+ -\d+\n",
        r"getelementptr inbounds \(",
        r"loop\d+:\n(  .* phi .*\n)+  fence",
        r"switch i32",
        r"select i1 %\w+, ptr %",
        r"phi ptr",
        r"icmp ne ptr %\w+, null",
        r"llvm.ptrmask",
        r"llvm.launder",
        r"llvm.memcpy",
        r"llvm.memset",
        r"llvm.fma",
        r"atomicrmw",
        r"cmpxchg",
        r"extractelement .*, i32 %",
        r"alloca \[\d{3,} x",
        r"call i32 %",
        r"amdgpu-num-vgpr",
        r"; args: %alias=%out",
        r"; workgroup: 256",
        r"; workgroup: \d+x\d+x\d+",
        r"; grid: ",
        r"; dynamic-lds: ",
    ],
)
def test_the_default_profile_reaches_the_shape(pattern):
    assert 0 < share(sample("default"), pattern) < 0.9


def test_the_calls_profile_passes_arguments_in_scalar_registers():
    assert 0.02 < share(sample("calls", count=150), "i32 inreg") < 0.3


def test_most_default_cases_can_share_a_module():
    assert share(sample("default"), r"define internal|@llvm\.(compiler\.)?used|dynamic-lds|@k1") < 0.2


def test_the_r600_policy_is_mixed_in_only_for_r600():
    mixed_in = {text.split()[2] for text in sample("default")}
    assert mixed_in == set(built_in_profiles()) - {"default", "customers", "wrap", "r600"}
    assert share(sample("default", "redwood", 100), "; policy: r600") > 0.3


@pytest.mark.parametrize("profile", built_in_profiles())
def test_r600_gets_nothing_that_it_lacks(profile):
    assert (
        share(sample(profile, "cayman", 100), r"fence|amdgcn|noinline|half|double|(load|store) .*ptr %") == 0
    )


@pytest.mark.parametrize(
    "pattern",
    [
        r"@k2\(",
        r"@llvm.used",
        r"@llvm.compiler.used",
        r"external addrspace\(3\)",
        r"call i32 @access",
        "alloca",
    ],
)
def test_the_layout_profile_often_has(pattern):
    assert share(sample("layout", count=150), pattern) > 0.08


def loads_that_lead_nowhere(function):
    definitions = dict(re.findall(r"^  (%\w+) = (.*)", function, re.MULTILINE))
    effects = re.findall(
        r"^  (?:store|ret|br|switch|call|%\w+ = (?:atomicrmw|cmpxchg|load volatile)) .*",
        function,
        re.MULTILINE,
    )
    waiting, live = re.findall(r"%\w+", "\n".join(effects)), set()
    while waiting:
        if (name := waiting.pop()) not in live:
            live.add(name)
            waiting += re.findall(r"%\w+", definitions.get(name, ""))
    return [name for name, text in definitions.items() if text.startswith("load") and name not in live]


def has_dead_load(text):
    return any(map(loads_that_lead_nowhere, text.split("\ndefine ")))


def test_outside_graphs_and_expressions_every_loaded_value_leads_to_an_effect(monkeypatch):
    assert loads_that_lead_nowhere("  %a = load i8, ptr %p\n  %b = add i8 %a, 1\n  ret void") == ["%a"]
    for name in ("graph", "expression", "elementwise"):
        monkeypatch.setitem(SHAPES, name, SHAPES["loads"])
    for number in range(600):
        assert not has_dead_load(generate(load_profile("default"), 1, number, GFX900)), number


def test_graphs_and_expressions_seldom_drop_a_loaded_value():
    """A graph may overwrite a variable before any use, and an idiom may drop an operand."""
    assert sum(map(has_dead_load, sample("default"))) < 0.04 * len(sample("default"))
    assert sum(map(has_dead_load, sample("operations", count=100))) < 5
