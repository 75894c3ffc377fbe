; what: An exact division is replaced by an earlier one of the same operands that has !fpmath.
; source: no report found
; found: campaign
; mcpu: gfx1030
; workgroup: 1
; seed: 59786
; strict: yes
; bad: 19 22 iree:3.14.0
; good:
; pass: amdgpu-codegenprepare
; symptom: wrong-output
; evidence: Only one division is left, by v_rcp_f32 and v_mul_f32, and x / x without !fpmath is 0x3f7fffff.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load float, ptr addrspace(1) %in, align 16
  %fdiv0 = fdiv float %ld, %ld, !fpmath !{float 2.5}
  %fcmp0 = fcmp uno float %fdiv0, 0.000000e+00
  %select0 = select i1 %fcmp0, float 1.750000e+00, float %fdiv0
  store float %select0, ptr addrspace(1) %out, align 16
  %fdiv1 = fdiv float %ld, %ld
  %fcmp1 = fcmp uno float %fdiv1, 0.000000e+00
  %select1 = select i1 %fcmp1, float 1.750000e+00, float %fdiv1
  store float %select1, ptr addrspace(1) %out, align 4
  ret void
}
