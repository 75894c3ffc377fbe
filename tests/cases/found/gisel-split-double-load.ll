; what: The bank legalizer splits a misaligned load of a double, and merges parts of different types.
; source: no report found
; found: campaign
; mcpu: gfx803
; flags: -O3 -global-isel
; workgroup: 1
; seed: 55289
; strict: yes
; bad: triton:3.9.0
; good: 19 21 22
; pass: none
; symptom: crash
; rule: MachineIRBuilder.cpp: buildInstr: Assertion `llvm::all_of(SrcOps, [&, this](const SrcOp &Op) { return Op.getLLTTy(*getMRI()) == SrcOps[0].getLLTTy(*getMRI()); }) && "type mismatch in input list"' failed
; evidence: The assertion fails in AMDGPU Register Bank Legalize.

target triple = "amdgcn-amd-amdhsa"

@lds1 = internal addrspace(3) global [512 x i32] undef, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr [8 x i32], ptr addrspace(3) @lds1, i32 %id
  store <2 x i32> zeroinitializer, ptr addrspace(3) @lds1, align 4
  %ld = load double, ptr addrspace(3) %p, align 1
  store double %ld, ptr addrspace(1) %out, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
