; what: A saturating subtraction is shrunk to an encoding that has no clamp bit when a constant is folded into it.
; source: no report found
; found: campaign
; mcpu: gfx803
; flags:
; workgroup: 1
; seed: 24452
; bad: 15 16 17 18 19 20 21 22
; good:
; pass: si-fold-operands
; symptom: wrong-output
; evidence: v_subrev_u32_e32 wraps around, where v_sub_u32_e64 had the clamp.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %call = call i32 @llvm.usub.sat.i32(i32 %id, i32 -67108865)
  store i32 %call, ptr addrspace(1) %out, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.usub.sat.i32(i32, i32)
