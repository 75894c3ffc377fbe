"""Small kernels for the tests of the five mechanisms."""

from pathlib import Path

FRAMES = Path(__file__).parent.parent / "cases" / "mechanisms" / "frames.ll"
BARRIER = """
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
"""
DEPTH = 8


def kernel(variables, body, items=64):
    """`body` has the work-item's number in %id, its input in %from and %x, and its output in %to."""
    return f"""; workgroup: {items}
target triple = "amdgcn-amd-amdhsa"
{variables}
define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr inbounds [16 x i32], ptr addrspace(1) %in, i32 %id
  %to = getelementptr inbounds [16 x i32], ptr addrspace(1) %out, i32 %id
  %x = load i32, ptr addrspace(1) %from
{body}
  ret void
}}
declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
"""


def with_row(body, items=64):
    """Each work-item owns 16 words of LDS, at %p0 to %p15, which one volatile store has filled."""
    pointers = "".join(
        f"  %p{n} = getelementptr inbounds i32, ptr addrspace(3) %row, i32 {n}\n" for n in range(16)
    )
    fill = f"""
  %row = getelementptr inbounds [16 x i32], ptr addrspace(3) @rows, i32 %id
  %words = load volatile <16 x i32>, ptr addrspace(1) %from, align 4
  store volatile <16 x i32> %words, ptr addrspace(3) %row, align 16
{pointers}{BARRIER}"""
    return kernel(
        f"@rows = internal addrspace(3) global [{16 * items} x i32] undef, align 16", fill + body, items
    )


def gemm():
    """Each work-item sums a 2x2 block over an unrolled loop, which interleaves reads from four bases."""
    body = []
    for number, tile in enumerate(("a0", "a1", "b0", "b1")):
        part = "urem" if tile[0] == "a" else "udiv"
        body += [
            f"%{tile}.from = getelementptr inbounds i32, ptr addrspace(1) %from, i32 {number}",
            f"%{tile}.value = load i32, ptr addrspace(1) %{tile}.from",
            f"%{tile}.own = getelementptr inbounds i32, ptr addrspace(3) @{tile}, i32 %id",
            f"store i32 %{tile}.value, ptr addrspace(3) %{tile}.own",
            f"%{tile}.line = {part} i32 %id, {DEPTH}",
            f"%{tile}.base = getelementptr inbounds i32, ptr addrspace(3) @{tile}, i32 %{tile}.line",
        ]
    body.append(BARRIER)
    sums = dict.fromkeys(("00", "01", "10", "11"), "0")
    for step in range(DEPTH):
        row = DEPTH * step
        for tile in ("a0", "b0", "a1", "b1"):
            body += [
                f"%{tile}.at{step} = getelementptr inbounds i32, ptr addrspace(3) %{tile}.base, i32 {row}",
                f"%{tile}.{step} = load i32, ptr addrspace(3) %{tile}.at{step}, align 4",
            ]
        for cell, so_far in sums.items():
            body += [
                f"%product{cell}.{step} = mul i32 %a{cell[0]}.{step}, %b{cell[1]}.{step}",
                f"%sum{cell}.{step} = add i32 {so_far}, %product{cell}.{step}",
            ]
            sums[cell] = f"%sum{cell}.{step}"
    for number, total in enumerate(sums.values()):
        body += [
            f"%to{number} = getelementptr inbounds i32, ptr addrspace(1) %to, i32 {number}",
            f"store i32 {total}, ptr addrspace(1) %to{number}",
        ]
    tiles = (
        f"@{tile} = internal addrspace(3) global [64 x i32] undef, align 4"
        for tile in ("a0", "a1", "b0", "b1")
    )
    return kernel("\n".join(tiles), "\n".join(body))
