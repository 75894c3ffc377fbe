"""The commands on LLVM's main branch, and on bitcode."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from farm.bisecting import Answer, Health, commit_ranges, conclusion_on_main
from optimizer.conda import conda_prefix
from tests.kernel.sources import CASES

TRITON, IREE = "triton:3.9.0", "iree:3.14.0"
ALIVE = CASES / "found" / "lds-struct-not-packed.ll"
STORE = """define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  store float 1.5, ptr addrspace(1) %out
  ret void
}"""


@pytest.mark.parametrize("spec", [TRITON, IREE])
def test_the_files_that_once_accused_main_pass(ldsfarm, spec):
    files = sorted((CASES / "main").glob("*.ll"))
    assert len(files) == 3 and ldsfarm("check", "--compiler", spec, *files)[0] == 0


@pytest.mark.parametrize(
    ("spec", "origin"), [(TRITON, "(commit 6bc4aaf6"), (IREE, "llvm-project of IREE 3.14.0")]
)
def test_a_bug_of_main_is_reduced_replayed_and_exported(ldsfarm, spec, origin):
    shutil.copy(ALIVE, "bug.ll")
    assert ldsfarm("reduce", "bug.ll", "--compiler", spec, "--out", "small.ll")[0] == 0
    assert ldsfarm("repro", "small.ll", "--compiler", spec)[0] == 1
    assert ("; flags: -O3" in Path("small.ll").read_text()) == (spec == TRITON)
    assert ldsfarm("export", "small.ll", "--compiler", spec, "--out", "filed")[0] == 0
    test = Path("filed/reproducer.ll").read_text()
    assert test.startswith("; RUN: llc -mtriple=amdgpu9.42-amd-amdhsa -mcpu=gfx942") and origin in test


def test_bisect_goes_on_into_main(ldsfarm, monkeypatch):
    # Without an index, the versions are those that were fetched.
    assert (
        ldsfarm("check", "--compiler", TRITON, ALIVE)[0]
        == ldsfarm("check", "--compiler", IREE, ALIVE)[0]
        == 1
    )
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    code, out, _ = ldsfarm("bisect", ALIVE, "--compiler", IREE, "--compiler", "llvm:22", "--main", "--json")
    result = json.loads(out)
    asked = [answer["compiler"] for answer in result["compilers"]]
    assert code == 0 and result["alive_in_main"] is True
    assert asked.index("llvm:22") < asked.index(TRITON) < asked.index(IREE)
    assert re.fullmatch(r"[0-9a-f]{40}", result["compilers"][asked.index(TRITON)]["revision"])


def test_a_range_of_commits_skips_the_compilers_that_do_not_tell_theirs():
    answers = [
        Answer("llvm:21", "21.1.8", Health.GOOD, ""),
        Answer("llvm:22", "22.1.2", Health.BAD, ""),
        Answer("iree:3.13.0", "24.0.0git", Health.GOOD, "", "IREE 3.13.0 @ 89ece87b"),
        Answer(TRITON, "24.0.0git", Health.GOOD, "", "6bc4aaf6"),
    ]
    ranges = {"came_in": "llvmorg-21.1.8..llvmorg-22.1.2", "went_in": "llvmorg-22.1.2..6bc4aaf6"}
    assert commit_ranges(answers) == ranges
    assert conclusion_on_main(answers)[0].startswith("Not seen in main")


def bitcode(release):
    subprocess.run(
        [conda_prefix(f"llvm-tools={release}") / "bin/llvm-as", "-o", "k.bc"],
        input=STORE.encode(),
        check=True,
    )
    return "k.bc"


@pytest.mark.parametrize("spec", ["embedded", "llvm:19", TRITON, IREE])
def test_bitcode_is_read_like_text(ldsfarm, spec):
    code, out, _ = ldsfarm("check", bitcode(19), "--compiler", spec)
    assert code == 0 and "8 exactly" in out
    assert ldsfarm("layout", "k.bc", "--compiler", spec)[0] == 0


@pytest.mark.parametrize("spec", ["embedded", "llvm:19", TRITON])
def test_damaged_bitcode_is_invalid(ldsfarm, spec):
    Path("k.bc").write_bytes(Path(bitcode(19)).read_bytes()[:200])
    code, out, _ = ldsfarm("check", "k.bc", "--compiler", spec)
    assert code == 2 and "cannot read this bitcode" in out
