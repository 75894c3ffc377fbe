; what: A shuffle that puts the constant -0.0 into the low half of a pair gives +0.0 there.
; source: no report found
; found: campaign
; mcpu: gfx1151
; flags: -O3
; workgroup: 1
; seed: 19279
; strict: yes
; bad: 19 22 triton:3.9.0 iree:3.14.0
; good:
; pass: none
; symptom: wrong-output
; evidence: v_and_b32 v0, 0xffff0000, v0 clears the low half, which must be 0x8000.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr [8 x i32], ptr addrspace(1) %in, i32 %id
  %ld = load <2 x half>, ptr addrspace(1) %p, align 4
  %shufflevector = shufflevector <2 x half> %ld, <2 x half> <half 0xH8000, half 0xH8000>, <2 x i32> <i32 3, i32 1>
  store <2 x half> %shufflevector, ptr addrspace(1) %out, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
