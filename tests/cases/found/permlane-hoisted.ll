; what: MachineLICM hoists v_permlanex16_b32 out of a divergent loop, so it reads lanes that have left.
; source: https://github.com/llvm/llvm-project/pull/142962
; mcpu: gfx1200
; flags:
; workgroup: 64
; seed: 19477
; strict: yes
; bad: 19 20
; good: 22
; pass: early-machinelicm
; symptom: wrong-output

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr [64 x i32], ptr addrspace(1) %out, i32 %id
  br label %bb0

bb0:
  %phi = phi i32 [ 0, %entry ], [ %add, %bb0 ]
  %ld = load <4 x i32>, ptr addrspace(1) %in, align 2
  %call = call <4 x i32> @llvm.amdgcn.permlanex16.v4i32(<4 x i32> zeroinitializer, <4 x i32> %ld, i32 984958976, i32 0, i1 false, i1 true)
  %add = add i32 %phi, 1
  %cmp = icmp ult i32 %add, %id
  br i1 %cmp, label %bb0, label %bb1

bb1:
  store <4 x i32> %call, ptr addrspace(1) %p, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <4 x i32> @llvm.amdgcn.permlanex16.v4i32(<4 x i32>, <4 x i32>, i32, i32, i1, i1)
