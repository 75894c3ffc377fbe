; what: The cause of nested-loop-mask-lost, on the structurizer's own flag for the exit that a lane took.
; source: no report found
; found: campaign
; mcpu: gfx1030
; workgroup: 64
; seed: 25908
; strict: yes
; bad: 19 22 triton:3.9.0 iree:3.14.0
; good:
; pass: codegenprepare
; symptom: wrong-output
; evidence: s_xor_b32 s10, s12, -1 is rewritten in each round of the middle loop, and merged under exec only in the outer one, which has the same header.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %argument13) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mul0 = mul i32 %id, 64
  %zext0 = zext i32 %mul0 to i64
  %p0 = getelementptr i32, ptr addrspace(1) %out, i64 %zext0
  %ld0 = load i32, ptr addrspace(1) %in, align 16
  %mul1 = mul i32 %id, 16
  %zext1 = zext i32 %mul1 to i64
  %p1 = getelementptr i32, ptr addrspace(1) %in, i64 %zext1
  br label %bb0

bb0:
  %phi0 = phi i32 [ 0, %entry ], [ %add0, %bb0 ], [ %add0, %bb2 ], [ %add0, %bb2 ], [ %add0, %bb3 ]
  %phi1 = phi i32 [ 0, %entry ], [ %phi1, %bb0 ], [ %add2, %bb2 ], [ %add2, %bb2 ], [ %add2, %bb3 ]
  %phi2 = phi i32 [ 0, %entry ], [ %phi2, %bb0 ], [ %phi5, %bb2 ], [ %phi5, %bb2 ], [ %add4, %bb3 ]
  %phi3 = phi i32 [ 0, %entry ], [ %phi3, %bb0 ], [ %phi6, %bb2 ], [ %phi6, %bb2 ], [ %phi6, %bb3 ]
  %add0 = add i32 %phi0, 1
  %and0 = and i32 %ld0, 3
  %add1 = add i32 %and0, 1
  %cmp0 = icmp ult i32 %add0, %add1
  br i1 %cmp0, label %bb0, label %bb1

bb1:
  br label %bb2

bb2:
  %phi4 = phi i32 [ %phi1, %bb1 ], [ %add2, %bb4 ]
  %phi5 = phi i32 [ %phi2, %bb1 ], [ %add4, %bb4 ]
  %phi6 = phi i32 [ %phi3, %bb1 ], [ %add6, %bb4 ]
  %add2 = add i32 %phi4, 1
  %and1 = and i32 %phi6, 3
  %ld1 = load i32, ptr addrspace(1) %p1, align 16
  %and2 = and i32 %ld1, 3
  %add3 = add i32 %and2, 1
  %cmp1 = icmp ult i32 %add2, %add3
  %select0 = select i1 %cmp1, i32 %and1, i32 0
  switch i32 %select0, label %bb6 [
    i32 0, label %bb3
    i32 1, label %bb0
    i32 3, label %bb0
  ]

bb3:
  %add4 = add i32 %phi5, 1
  %add5 = add i32 %argument13, %add4
  %and3 = and i32 %add5, 3
  %cmp2 = icmp ult i32 %add4, 2
  %select1 = select i1 %cmp2, i32 %and3, i32 0
  switch i32 %select1, label %bb6 [
    i32 0, label %bb4
    i32 1, label %bb0
    i32 3, label %bb7
  ]

bb4:
  %add6 = add i32 %phi6, 1
  %and4 = and i32 %add0, 3
  %ld2 = load i32, ptr addrspace(1) %in, align 4
  %and5 = and i32 %ld2, 3
  %add7 = add i32 %and5, 1
  %cmp3 = icmp ult i32 %add6, %add7
  %select2 = select i1 %cmp3, i32 %and4, i32 0
  switch i32 %select2, label %bb6 [
    i32 0, label %bb5
    i32 3, label %bb2
  ]

bb5:
  br label %bb7

bb6:
  unreachable

bb7:
  %phi7 = phi i32 [ %phi2, %bb3 ], [ 0, %bb5 ]
  store i32 %phi7, ptr addrspace(1) %p0, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
