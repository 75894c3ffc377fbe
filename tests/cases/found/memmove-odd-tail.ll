; what: A memmove of 7 aligned bytes is not expanded where a misaligned access is slow or illegal, and llc crashes on the library call.
; found: campaign
; source: no report found
; mcpu: gfx803
; flags: -O3
; workgroup: 1
; bad: triton:3.9.0
; good: 22
; pass: none
; symptom: crash
; rule: SelectionDAGBuilder.cpp: getCopyToParts: Assertion `NumParts == 1 && "No-op copy with multiple parts!"' failed
; evidence: It compiles with 12 bytes, with an alignment of 1, or as a memcpy. Within LDS it also crashes on gfx942.

target triple = "amdgcn-amd-amdhsa"

@lds1 = internal addrspace(3) global [384 x i32] undef, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %work) {
entry:
  %p = addrspacecast ptr addrspace(3) @lds1 to ptr
  call void @llvm.memmove.p0.p1.i32(ptr align 4 %p, ptr addrspace(1) align 4 %work, i32 7, i1 false)
  ret void
}

declare void @llvm.memmove.p0.p1.i32(ptr, ptr addrspace(1), i32, i1)
