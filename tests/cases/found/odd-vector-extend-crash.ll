; what: An extension of three integers of an odd width leaves an operand that type legalization cannot promote.
; source: no report found
; found: campaign
; mcpu: gfx942
; workgroup: 1
; seed: 2922
; strict: yes
; bad: 19 22 triton:3.9.0 iree:3.14.0
; good:
; pass: none
; symptom: crash
; rule: Do not know how to promote this operator's operand!
; evidence: llc stops in the type legalizer on a zext or sext of <3 x i24>.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load <3 x float>, ptr addrspace(1) %in, align 16
  %fcmp = fcmp oge <3 x float> %ld, <float 8.388608e+06, float 8.388608e+06, float 8.388608e+06>
  %select = select <3 x i1> %fcmp, <3 x float> <float 1.000000e+00, float 1.000000e+00, float 1.000000e+00>, <3 x float> %ld
  %fptosi = fptosi <3 x float> %select to <3 x i24>
  %zext = zext <3 x i24> %fptosi to <3 x i32>
  store <3 x i32> %zext, ptr addrspace(1) %out, align 16
  ret void
}
