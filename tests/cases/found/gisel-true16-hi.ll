; what: With true16, GlobalISel uses the low half of a scalar register where its high half is meant.
; source: https://github.com/llvm/llvm-project/pull/171653
; found: campaign
; mcpu: gfx1100
; flags: -global-isel
; workgroup: 1
; seed: 36698
; bad: 21 22
; good: 15 16 17 18 19 20
; pass: amdgpu-annotate-uniform
; symptom: wrong-output
; evidence: s_pack_ll_b32_b16 s2, s3, s3 packs the low half twice, and the high half is never read.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load i32, ptr addrspace(1) %in, align 8
  %bitcast = bitcast i32 %ld to <2 x i16>
  %shufflevector = shufflevector <2 x i16> zeroinitializer, <2 x i16> %bitcast, <4 x i32> <i32 3, i32 2, i32 2, i32 3>
  store <4 x i16> %shufflevector, ptr addrspace(1) %out, align 8
  ret void
}
