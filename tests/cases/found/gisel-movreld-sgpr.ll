; what: An insert at a uniform index gives v_movreld_b32 a scalar register as its value, which with m0 is one too many.
; source: no report found
; found: campaign
; mcpu: gfx803
; flags: -global-isel -verify-machineinstrs
; workgroup: 1
; seed: 54158
; strict: yes
; bad: 19 21 22
; good:
; pass: amdgpu-annotate-uniform
; symptom: crash
; rule: Bad machine code: VOP* instruction violates constant bus restriction (After Post-RA pseudo instruction expansion pass)
; evidence: The machine verifier refuses v_movreld_b32 v0, s4.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %ld0 = load i32, ptr addrspace(1) %in, align 8
  %zext0 = zext i32 %id to i64
  %p = getelementptr i32, ptr addrspace(1) %in, i64 %zext0
  %ld1 = load i16, ptr addrspace(1) %in, align 16
  %ld2 = load <16 x i32>, ptr addrspace(1) %p, align 4
  %and = and i32 %ld0, 15
  %zext1 = zext i16 %ld1 to i32
  %vec = insertelement <16 x i32> %ld2, i32 %zext1, i32 %and
  store <16 x i32> %vec, ptr addrspace(1) %out, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
