; what: The vectorizer merges a load with one whose address is computed from it, and then reorders the two for ever.
; source: https://github.com/llvm/llvm-project/issues/147041
; mcpu: gfx803
; flags:
; workgroup: 1
; seed: 30639
; strict: yes
; bad: triton:3.9.0
; good:
; pass: load-store-vectorizer
; symptom: crash
; rule: LoadStoreVectorizer.cpp: reorder: Assertion `IM != I && "Unexpected cycle while re-ordering instructions"' failed
; evidence: The shift by 60 leaves 0, so the loads are adjacent. With assertions: Unexpected cycle while re-ordering instructions. LLVM 22 and iree:3.14.0 hang.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(4) align 16 %constants) "amdgpu-flat-work-group-size"="1,128" {
entry:
  %p0 = getelementptr inbounds i32, ptr addrspace(1) %in, i64 4
  %ld0 = load i32, ptr addrspace(1) %p0, align 16
  %zext = zext i32 %ld0 to i64
  %lshr = lshr i64 %zext, 60
  %p1 = getelementptr i16, ptr addrspace(1) %in, i64 %lshr
  %p2 = getelementptr i32, ptr addrspace(1) %p1, i64 2
  %ld1 = load <2 x i32>, ptr addrspace(1) %p2, align 2
  store <2 x i32> %ld1, ptr addrspace(1) %out, align 8
  ret void
}
