; what: An fneg with contract gives its flags to the conversions to half and back in front of it, which are then dropped.
; source: https://github.com/llvm/llvm-project/pull/224743
; found: campaign
; mcpu: gfx950
; workgroup: 1
; seed: 12060
; strict: yes
; bad: 22 triton:3.9.0 iree:3.14.0
; good:
; pass: amdgpu-isel
; symptom: wrong-output
; evidence: Only v_mul_f32 by -2^-11 is left, with no v_cvt_f16_f32. Neither the fptrunc nor the fpext has a flag.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load i16, ptr addrspace(1) %in, align 16
  %uitofp = uitofp i16 %ld to float
  %fmul = fmul float %uitofp, 0x3F40000000000000
  %fptrunc = fptrunc float %fmul to half
  %fpext = fpext half %fptrunc to float
  %fneg = fneg nnan ninf contract float %fpext
  store float %fneg, ptr addrspace(1) %out, align 16
  ret void
}
