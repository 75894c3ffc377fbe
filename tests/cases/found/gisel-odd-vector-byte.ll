; what: A byte that is taken out of a vector of five i16 makes the legalizer merge parts of different types, and assert.
; source: no report found
; found: campaign
; mcpu: gfx900
; flags: -O3 -global-isel
; workgroup: 1
; seed: 45805
; strict: yes
; bad: triton:3.9.0
; good: 19 21 22
; pass: gvn
; symptom: crash
; rule: MachineIRBuilder.cpp: buildInstr: Assertion `llvm::all_of(SrcOps, [&, this](const SrcOp &Op) { return Op.getLLTTy(*getMRI()) == SrcOps[0].getLLTTy(*getMRI()); }) && "type mismatch in input list"' failed
; evidence: GVN forwards the store to the load as a bitcast to i80, a shift and a truncation.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %work) {
entry:
  %ld0 = load <5 x i16>, ptr addrspace(1) %in, align 16
  store <5 x i16> %ld0, ptr addrspace(1) %work, align 16
  %p = getelementptr i8, ptr addrspace(1) %work, i32 1
  %ld1 = load i8, ptr addrspace(1) %p, align 1
  store i8 %ld1, ptr addrspace(1) %out, align 8
  ret void
}
