; what: A reciprocal with only arcp, of a square root with no flags, becomes v_rsq_f32, which flushes a denormal operand.
; source: https://github.com/llvm/llvm-project/pull/167595
; found: campaign
; mcpu: gfx942
; workgroup: 1
; seed: 57269
; strict: yes
; bad: 19 22 triton:3.9.0 iree:3.14.0
; good:
; pass: none
; symptom: wrong-output
; evidence: For a denormal just below 2^-126 the result must be about -9.2e18, and is -inf. Nothing scales the operand of v_rsq_f32.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load float, ptr addrspace(1) %in, align 1
  %call = call float @llvm.sqrt.f32(float %ld)
  %fdiv = fdiv arcp float -1.000000e+00, %call
  store float %fdiv, ptr addrspace(1) %out, align 4
  ret void
}

declare float @llvm.sqrt.f32(float)
