; what: llvm.amdgcn.set.inactive of two uniform values is taken to be uniform, and is read from a lane that does not run.
; source: https://github.com/llvm/llvm-project/pull/190640
; found: campaign
; mcpu: gfx803
; workgroup: 16
; seed: 39248
; strict: yes
; bad: 21 22
; good: 19
; pass: none
; symptom: wrong-output
; evidence: v_readfirstlane_b32 runs with every lane on, so it gives 7 from lane 0, where the running lanes have 0.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %bb0

bb0:
  %phi0 = phi i32 [ 0, %entry ], [ %add2, %bb1 ]
  %phi1 = phi i32 [ 0, %entry ], [ %add1, %bb1 ]
  %mul0 = mul i32 %phi1, 33
  %cmp0 = icmp uge i32 %id, 7
  br i1 %cmp0, label %bb1, label %bb2

bb1:
  %call0 = call i64 @llvm.amdgcn.set.inactive.i64(i64 0, i64 7)
  %call1 = call i64 @llvm.amdgcn.strict.wwm.i64(i64 %call0)
  %bitcast = bitcast i64 %call1 to <2 x i32>
  %elt0 = extractelement <2 x i32> %bitcast, i32 0
  %mul1 = mul i32 %mul0, 33
  %add0 = add i32 %mul1, %elt0
  %elt1 = extractelement <2 x i32> %bitcast, i32 1
  %mul2 = mul i32 %add0, 33
  %add1 = add i32 %mul2, %elt1
  %add2 = add i32 %phi0, 1
  %cmp1 = icmp ult i32 %add2, 2
  br i1 %cmp1, label %bb0, label %bb2

bb2:
  %phi2 = phi i32 [ %mul0, %bb0 ], [ %add1, %bb1 ]
  store i32 %phi2, ptr addrspace(1) %out, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i64 @llvm.amdgcn.set.inactive.i64(i64, i64)
declare i64 @llvm.amdgcn.strict.wwm.i64(i64)
