; what: The legalizer splits a misaligned store of a float, and copies the float to an integer register without a bitcast.
; source: no report found
; found: campaign
; mcpu: gfx803
; flags: -O3 -global-isel -verify-machineinstrs
; workgroup: 1
; seed: 19961
; strict: yes
; bad: triton:3.9.0
; good: 19 21 22
; pass: none
; symptom: crash
; rule: Bad machine code: Copy Instruction is illegal with mismatching types (After Legalizer)
; evidence: The machine verifier refuses the copy after the legalizer.

target triple = "amdgcn-amd-amdhsa"

@lds1 = addrspace(3) global [384 x i32] undef, align 8

define amdgpu_kernel void @k() {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(3) @lds1, i32 %id
  store float 0.000000e+00, ptr addrspace(3) %p, align 1
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
