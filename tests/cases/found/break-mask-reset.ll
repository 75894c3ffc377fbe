; what: The mask of the lanes that have left a divergent loop is reset on a second, uniform back edge, so those lanes never run again.
; source: no report found
; found: campaign
; mcpu: gfx942
; workgroup: 64
; seed: 33372
; strict: yes
; bad: iree:3.14.0
; good: 19 22
; pass: codegenprepare
; symptom: wrong-output
; evidence: s_mov_b64 s[2:3], 0 stands before the s_cbranch_scc1 back to the header, which takes s[2:3] for the lanes that have left. Work-items 2 and 3 leave in the first round, and store nothing.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %argument10) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mul = mul i32 %id, 64
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %mul
  br label %bb0

bb0:
  %phi0 = phi i32 [ 0, %entry ], [ %add0, %bb0 ], [ %add0, %bb3 ], [ %add0, %bb3 ]
  %phi1 = phi i32 [ 0, %entry ], [ %phi1, %bb0 ], [ %phi4, %bb3 ], [ %phi4, %bb3 ]
  %phi2 = phi i32 [ 0, %entry ], [ %phi2, %bb0 ], [ %add2, %bb3 ], [ %add2, %bb3 ]
  %add0 = add i32 %phi0, 1
  %and0 = and i32 %phi2, 3
  %cmp0 = icmp ult i32 %add0, %argument10
  %select0 = select i1 %cmp0, i32 %and0, i32 0
  switch i32 %select0, label %bb4 [
    i32 0, label %bb1
    i32 1, label %bb0
    i32 2, label %bb3
  ]

bb1:
  br label %bb2

bb2:
  %phi3 = phi i32 [ %phi1, %bb1 ], [ %add1, %bb2 ]
  %add1 = add i32 %phi3, 1
  br i1 false, label %bb2, label %bb3

bb3:
  %phi4 = phi i32 [ %phi1, %bb0 ], [ %add1, %bb2 ]
  %add2 = add i32 %phi2, 1
  %add3 = add i32 %id, %phi4
  %and1 = and i32 %add3, 3
  %cmp1 = icmp ult i32 %add2, 2
  %select1 = select i1 %cmp1, i32 %and1, i32 0
  switch i32 %select1, label %bb4 [
    i32 0, label %bb5
    i32 1, label %bb0
    i32 2, label %bb0
    i32 3, label %bb5
  ]

bb4:
  unreachable

bb5:
  store i32 0, ptr addrspace(1) %p, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
