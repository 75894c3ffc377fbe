; what: Without optimization, a divergent branch on the and of two equal compares tests EXEC with itself, so every lane takes it.
; source: https://github.com/llvm/llvm-project/pull/203180
; found: campaign
; mcpu: gfx1151
; workgroup: 1
; seed: 60115
; strict: yes
; bad: iree:3.14.0
; good: 19 22
; pass: none
; symptom: wrong-output
; evidence: v_cmp_lt_i32 writes s7, which s_mov_b32 s7, exec_lo overwrites, and s_and_b32 s10, s7, s7 becomes the new EXEC.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %argument89, i32 %argument211) noinline optnone {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %bb0

bb0:
  %phi0 = phi i32 [ 0, %entry ], [ %phi0, %bb2 ], [ %add0, %bb4 ]
  %cmp0 = icmp ne i32 %id, 0
  br i1 %cmp0, label %bb2, label %bb1

bb1:
  %cmp1 = icmp slt i32 %phi0, 0
  %cmp2 = icmp slt i32 %phi0, 0
  %and0 = and i1 %cmp1, %cmp2
  br i1 %and0, label %bb4, label %bb3

bb2:
  br label %bb0

bb3:
  br label %bb6

bb4:
  %add0 = add i32 %phi0, 1
  %add1 = add i32 %argument211, %add0
  %and1 = and i32 %add1, 3
  %cmp3 = icmp ult i32 %add0, 4
  %select = select i1 %cmp3, i32 %and1, i32 0
  switch i32 %select, label %bb5 [
    i32 0, label %bb6
    i32 1, label %bb0
  ]

bb5:
  unreachable

bb6:
  %phi1 = phi i32 [ 0, %bb3 ], [ %argument89, %bb4 ]
  store i32 %phi1, ptr addrspace(1) %out, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
