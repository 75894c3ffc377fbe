"""LLVM's division sequences against the reference. The manuals' pseudocode for their steps is wrong."""

import itertools

import pytest

from checker.examine import examine
from kernel.targets import target_named
from optimizer.builds import pair_for_flags
from optimizer.compilers import open_compiler
from oracle.verdicts import Verdict
from tests.simulator.gcn.manual.kinds import kind_named

KERNEL = """; workgroup: 64
; grid: 64
@edges = internal addrspace(4) constant [64 x i{bits}] [{edges}]
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %dividend.at = getelementptr {type}, ptr addrspace(4) @edges, i32 %item
  %divisor.at = getelementptr {type}, ptr addrspace(4) @edges, i32 %group
  %dividend = load {type}, ptr addrspace(4) %dividend.at
  %divisor = load {type}, ptr addrspace(4) %divisor.at
  %quotient = fdiv {type} %dividend, %divisor
  %at = getelementptr [64 x {type}], ptr addrspace(1) %out, i32 %group, i32 %item
  store {type} %quotient, ptr addrspace(1) %at
  ret void
}}
"""


@pytest.mark.parametrize("mcpu", ["gfx803", "gfx1200"])
@pytest.mark.parametrize(("name", "bits", "small", "far"), [("float", 32, 23, 96), ("double", 64, 53, 768)])
def test_every_pair_of_edges_divides_exactly(mcpu, name, bits, small, far):
    kind = kind_named(f"f{bits}")
    one, unit = kind.bias, 1 << kind.fraction_bits
    exponents = (0, 1, small, small + 1, small + 2, one - far, one, one + far, 2 * one - 1, 2 * one)
    fractions = (0, 1, unit // 3, unit // 2, unit - 2)
    edges = [exponent * unit + fraction for exponent, fraction in itertools.product(exponents, fractions)]
    edges += [word | kind.sign for word in kind.boundaries[::2]] + [3, kind.infinity, 5 * unit + 7]
    table = ", ".join(f"i{bits} {word}" for word in edges)
    text = KERNEL.format(bits=bits, type=name, edges=table)
    _, build = pair_for_flags(open_compiler("llvm:22"), target_named(mcpu))
    examination = examine(text, [build])
    assert examination.judgement.verdict is Verdict.PASS, examination.judgement.detail
    assert {f"opcode:v_div_{step}_f{bits}" for step in ("scale", "fmas", "fixup")} <= examination.coverage
