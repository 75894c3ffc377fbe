; what: v_mov_b32_dpp with dpp8 is hoisted out of a divergent loop, so it reads lanes that have left the loop.
; source: https://github.com/llvm/llvm-project/pull/183334
; found: campaign
; mcpu: gfx1030
; workgroup: 64
; seed: 43656
; strict: yes
; bad: 19 21 22
; good:
; pass: early-machinelicm
; symptom: wrong-output
; evidence: The dpp8 move stands in front of the loop, where every lane still runs.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %mul = mul i32 %id, 4
  %p1 = getelementptr i32, ptr addrspace(1) %in, i32 %mul
  %ld = load i32, ptr addrspace(1) %p1, align 16
  br label %bb0

bb0:
  %phi = phi i32 [ 0, %entry ], [ %add, %bb1 ]
  %call = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %ld, i32 9870774)
  %cmp0 = icmp slt i32 %call, 0
  br i1 %cmp0, label %bb1, label %bb2

bb1:
  %add = add i32 %phi, 1
  %cmp1 = icmp ult i32 %add, 4
  br i1 %cmp1, label %bb0, label %bb2

bb2:
  store i32 %call, ptr addrspace(1) %p0, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.mov.dpp8.i32(i32, i32)
