"""The machine against the reference, on what real LLVM prints."""

from functools import cache

import pytest

from checker.examine import examine
from kernel.targets import R600_FAMILIES
from optimizer.builds import pair_for_flags
from optimizer.compilers import open_compiler
from oracle.verdicts import Verdict

release = cache(open_compiler)


def kernel(body, top=""):
    return f"""; workgroup: 96
; grid: 2
{top}
define dso_local amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i8 %small, i64 %big) {{
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  %group = call i32 @llvm.r600.read.tgid.x()
  %first = mul i32 %group, 96
  %item = add i32 %first, %id
  %pin = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %item
  %pout = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %item
  %v = load <4 x i32>, ptr addrspace(1) %pin
  %x = extractelement <4 x i32> %v, i32 0
  %y = extractelement <4 x i32> %v, i32 1
{body}
  ret void
}}
declare i32 @llvm.r600.read.tidig.x()
declare i32 @llvm.r600.read.tgid.x()
declare void @llvm.r600.group.barrier()
"""


LDS = "@lds = internal addrspace(3) global [96 x i32] undef, align 4"

# A kernel, and an opcode that shows that it took the intended way.
KERNELS = {
    "division": (
        kernel("""
  %divisor = or i32 %y, 1
  %quotient = udiv i32 %x, %divisor
  store i32 %quotient, ptr addrspace(1) %pout"""),
        "MULHI",
    ),
    "stores of two widths": (
        kernel("""
  %pair = shufflevector <4 x i32> %v, <4 x i32> %v, <2 x i32> <i32 0, i32 1>
  store <2 x i32> %pair, ptr addrspace(1) %pout
  %twice = add <4 x i32> %v, %v
  store <4 x i32> %twice, ptr addrspace(1) %pin"""),
        "VTX_READ_128",
    ),
    "table and arguments": (
        kernel(
            """
  %i = and i32 %x, 3
  %p = getelementptr i16, ptr addrspace(4) @table, i32 %i
  %entry16 = load i16, ptr addrspace(4) %p
  %a = sext i16 %entry16 to i64
  %b = sext i8 %small to i64
  %product = mul i64 %a, %big
  %sum = add i64 %product, %b
  store i64 %sum, ptr addrspace(1) %pout""",
            "@table = private addrspace(4) constant [4 x i16] [i16 -1, i16 2, i16 -32768, i16 4]",
        ),
        "VTX_READ_16",
    ),
    "loop with a byte atomic": (
        kernel(
            """
  %own = getelementptr i32, ptr addrspace(3) @lds, i32 %id
  store i32 0, ptr addrspace(3) %own
  call void @llvm.r600.group.barrier()
  %i = and i32 %y, 31
  %p = getelementptr i8, ptr addrspace(3) @lds, i32 %i
  %byte = trunc i32 %x to i8
  %old = atomicrmw add ptr addrspace(3) %p, i8 %byte monotonic
  call void @llvm.r600.group.barrier()
  %sum = load i32, ptr addrspace(3) %own
  store i32 %sum, ptr addrspace(1) %pout""",
            LDS,
        ),
        "LDS_CMPST",
    ),
    "inline clauses": (
        kernel(
            """
  store i32 %y, ptr addrspace(1) %pout
  call void @llvm.r600.group.barrier()
  %own = getelementptr i32, ptr addrspace(3) @lds, i32 %id
  store volatile i32 %x, ptr addrspace(3) %own""",
            LDS,
        ),
        "RETURN",
    ),
}


@pytest.mark.parametrize("compiler", ["embedded", "llvm:19"])
@pytest.mark.parametrize("target", R600_FAMILIES, ids=lambda target: target.name)
@pytest.mark.parametrize(("text", "opcode"), KERNELS.values(), ids=KERNELS)
def test_compiled_kernels_agree_with_the_reference(text, opcode, target, compiler):
    examination = examine(text, pair_for_flags(release(compiler), target)[1:])
    assert examination.judgement.verdict is Verdict.PASS, examination.judgement.detail
    assert f"opcode:{opcode}" in examination.coverage
