; what: In wave32, the search for SGPR hazards keeps one state for both halves of VCC, so a compare into vcc_lo makes it forget a scalar write of vcc_hi.
; source: no report found
; found: campaign
; mcpu: gfx1200
; flags: -O3
; workgroup: 1
; seed: 31434
; strict: yes
; bad: iree:3.14.0
; good: 22
; pass: si-optimize-exec-masking-pre-ra
; symptom: hazard
; rule: sgpr-rewritten-by-salu
; evidence: s_or_b32 reads vcc_hi eight scalar instructions after s_and_b32 wrote it, with no s_wait_alu. v_cmp_eq_u16 writes vcc_lo between them. No manual says whether that compare ends the hazard.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %argument10, <16 x i8> %argument195) "frame-pointer"="all" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %zext0 = zext i32 %id to i64
  %p0 = getelementptr [64 x i32], ptr addrspace(1) %out, i64 %zext0
  %ld0 = load i32, ptr addrspace(1) %in, align 4
  %ld1 = load <4 x i16>, ptr addrspace(1) %in, align 16
  br label %bb0

bb0:
  %phi0 = phi i32 [ 0, %entry ], [ %phi7, %bb1 ]
  %phi1 = phi i32 [ 0, %entry ], [ %add1, %bb1 ]
  %phi2 = phi i32 [ 0, %entry ], [ %phi9, %bb1 ]
  %phi3 = phi i32 [ 0, %entry ], [ %phi10, %bb1 ]
  %phi4 = phi i32 [ %argument10, %entry ], [ %phi11, %bb1 ]
  %phi5 = phi <7 x i1> [ zeroinitializer, %entry ], [ %phi13, %bb1 ]
  %phi6 = phi <4 x i16> [ %ld1, %entry ], [ %add2, %bb1 ]
  %add0 = add i32 %phi0, 1
  %cmp0 = icmp ult i32 %argument10, 14336
  %and0 = and i32 %phi4, 3
  %cmp1 = icmp ult i32 %add0, 2
  %select0 = select i1 %cmp1, i32 %and0, i32 0
  switch i32 %select0, label %bb5 [
    i32 0, label %bb1
    i32 3, label %bb6
  ]

bb1:
  %phi7 = phi i32 [ %add0, %bb0 ], [ %phi15, %bb2 ], [ %phi15, %bb4 ]
  %phi8 = phi i32 [ %phi1, %bb0 ], [ %add1, %bb2 ], [ %add1, %bb4 ]
  %phi9 = phi i32 [ %phi2, %bb0 ], [ %add4, %bb2 ], [ %add4, %bb4 ]
  %phi10 = phi i32 [ %phi3, %bb0 ], [ %phi17, %bb2 ], [ %add6, %bb4 ]
  %phi11 = phi i32 [ %phi4, %bb0 ], [ %phi18, %bb2 ], [ %phi18, %bb4 ]
  %phi12 = phi i1 [ %cmp0, %bb0 ], [ %phi19, %bb2 ], [ %phi19, %bb4 ]
  %phi13 = phi <7 x i1> [ %phi5, %bb0 ], [ %phi13, %bb2 ], [ %bitcast1, %bb4 ]
  %phi14 = phi <4 x i16> [ %phi6, %bb0 ], [ %add2, %bb2 ], [ %add2, %bb4 ]
  %add1 = add i32 %phi8, 1
  %p1 = getelementptr i32, ptr addrspace(1) %in, i64 460
  %ld2 = load <2 x float>, ptr addrspace(1) %p1, align 16
  %bitcast0 = bitcast <2 x float> %ld2 to <4 x i16>
  %add2 = add <4 x i16> %phi14, %bitcast0
  %p2 = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %ld3 = load i32, ptr addrspace(1) %p2, align 16
  %and1 = and i32 %ld3, 3
  %add3 = add i32 %and1, 1
  %cmp2 = icmp ult i32 %add1, %add3
  %p3 = getelementptr i32, ptr addrspace(1) %in, i64 452
  %ld4 = load i8, ptr addrspace(1) %p3, align 16
  %trunc0 = trunc i8 %ld4 to i1
  %and2 = and i1 %cmp2, %trunc0
  br i1 %and2, label %bb0, label %bb2

bb2:
  %phi15 = phi i32 [ %phi7, %bb1 ], [ %phi15, %bb2 ]
  %phi16 = phi i32 [ %phi9, %bb1 ], [ %add4, %bb2 ]
  %phi17 = phi i32 [ %phi10, %bb1 ], [ %phi17, %bb2 ]
  %phi18 = phi i32 [ %phi11, %bb1 ], [ %phi18, %bb2 ]
  %phi19 = phi i1 [ %phi12, %bb1 ], [ %phi19, %bb2 ]
  %add4 = add i32 %phi16, 1
  %ld5 = load i32, ptr addrspace(1) %in, align 16
  %add5 = add i32 %ld5, %phi15
  %and3 = and i32 %add5, 3
  %cmp3 = icmp ult i32 %add4, 3
  %select1 = select i1 %cmp3, i32 %and3, i32 0
  switch i32 %select1, label %bb5 [
    i32 0, label %bb3
    i32 1, label %bb4
    i32 2, label %bb2
    i32 3, label %bb1
  ]

bb3:
  %and4 = and i32 %add4, 3
  %cmp4 = icmp ne i32 %and4, 0
  br i1 %cmp4, label %bb6, label %bb4

bb4:
  %add6 = add i32 %phi17, 1
  %ld6 = load i8, ptr addrspace(1) %in, align 16
  %trunc1 = trunc i8 %ld6 to i7
  %bitcast1 = bitcast i7 %trunc1 to <7 x i1>
  %ld7 = load i32, ptr addrspace(1) %in, align 4
  %and5 = and i32 %ld7, 3
  %cmp5 = icmp ult i32 %add6, %and5
  %and6 = and i1 %cmp5, %phi19
  br i1 %and6, label %bb1, label %bb6

bb5:
  unreachable

bb6:
  %phi20 = phi i1 [ %cmp0, %bb0 ], [ %phi19, %bb3 ], [ %phi19, %bb4 ]
  %phi21 = phi <7 x i1> [ %phi5, %bb0 ], [ %phi13, %bb3 ], [ %bitcast1, %bb4 ]
  %phi22 = phi <4 x i16> [ %phi6, %bb0 ], [ %add2, %bb3 ], [ %add2, %bb4 ]
  %sext0 = sext i1 %phi20 to i8
  %sext1 = sext <7 x i1> %phi21 to <7 x i8>
  store <4 x i16> %phi22, ptr addrspace(1) %out, align 16
  %trunc2 = trunc <16 x i8> %argument195 to <16 x i1>
  %elt = extractelement <16 x i1> %trunc2, i32 7
  %zext1 = zext i1 %elt to i8
  store i32 %ld0, ptr addrspace(1) %p0, align 8
  store i8 %sext0, ptr addrspace(1) %out, align 16
  store <7 x i8> %sext1, ptr addrspace(1) %out, align 16
  %zext2 = zext i8 %zext1 to i32
  %add7 = add i32 %argument10, %zext2
  store i32 %add7, ptr addrspace(1) %out, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
