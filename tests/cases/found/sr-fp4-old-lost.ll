; what: A stochastic conversion to two fp4 numbers drops the word that it should insert them into.
; source: no report found
; mcpu: gfx950
; flags:
; workgroup: 64
; bad: 20 21 22
; good:
; pass: none
; symptom: wrong-output
; evidence: v_cvt_scalef32_sr_pk_fp4_f32 writes one byte and keeps the others, but its destination is a fresh register that never gets %x.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %x = load i32, ptr addrspace(1) %in, align 4
  %r = call i32 @llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f32(i32 %x, <2 x float> <float 1.0, float 2.0>, i32 0, float 1.0, i32 0)
  store i32 %r, ptr addrspace(1) %out, align 4
  ret void
}

declare i32 @llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f32(i32, <2 x float>, i32, float, i32)
