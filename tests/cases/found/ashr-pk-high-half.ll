; what: Two saturated bytes that are used as a word come from v_ashr_pk_u8_i32, with nothing to clear the high half.
; source: no report found
; found: campaign
; mcpu: gfx950
; flags: -O3
; workgroup: 1
; seed: 62130
; strict: yes
; bad: triton:3.9.0 iree:3.14.0
; good: 22
; pass: amdgpu-isel
; symptom: wrong-output
; evidence: v3 is stored as a dword, and only its low half was written. That the instruction keeps the other half is not verified.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  store double 0.000000e+00, ptr addrspace(1) %out, align 16
  %ld0 = load i64, ptr addrspace(1) %in, align 8
  %ld1 = load i32, ptr addrspace(1) %in, align 16
  %ashr = ashr i32 %ld1, 16
  %call0 = call i32 @llvm.smax.i32(i32 %ashr, i32 0)
  %call1 = call i32 @llvm.smin.i32(i32 %call0, i32 255)
  %shl = shl i32 %call1, 8
  %call2 = call i32 @llvm.smax.i32(i32 %ashr, i32 0)
  %call3 = call i32 @llvm.smin.i32(i32 %call2, i32 255)
  %or = or i32 %shl, %call3
  store i64 %ld0, ptr addrspace(1) %out, align 4
  store i32 %or, ptr addrspace(1) %out, align 4
  ret void
}

declare i32 @llvm.smax.i32(i32, i32)
declare i32 @llvm.smin.i32(i32, i32)
