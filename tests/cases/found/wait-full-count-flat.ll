; what: The lgkmcnt(15) that every s_waitcnt implies is taken to end an LDS read, though most of the 15 operations behind it are flat and may end first.
; source: no report found
; found: campaign
; mcpu: gfx803
; flags: -O3
; workgroup: 1
; seed: 17569
; strict: yes
; bad: 21 22
; good: 19
; pass: postmisched
; symptom: missing-wait
; rule: register-before-load
; evidence: Only vmcnt(0) is waited for between ds_read_u8 v20 and its use.

target triple = "amdgcn-amd-amdhsa"

@lds1 = internal addrspace(3) global [384 x i64] undef, align 8
@var2 = internal addrspace(3) global [2 x i32] undef, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %p0 = alloca [6 x i64], align 8, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %zext0 = zext i32 %id to i64
  %p1 = getelementptr [64 x i32], ptr addrspace(1) %out, i64 %zext0
  %p2 = getelementptr i64, ptr addrspace(3) @lds1, i32 128
  store <4 x i32> zeroinitializer, ptr addrspace(3) %p2, align 2
  store <4 x i32> zeroinitializer, ptr addrspace(5) %p0, align 8
  store i32 0, ptr addrspace(3) @var2, align 2
  call void @llvm.amdgcn.s.barrier()
  %p3 = getelementptr <4 x i32>, ptr addrspace(3) @lds1, i32 %id
  %p4 = getelementptr i64, ptr addrspace(3) %p3, i32 128
  %p5 = addrspacecast ptr addrspace(3) %p4 to ptr
  %ld0 = load i16, ptr %p5, align 2
  %p6 = getelementptr i64, ptr addrspace(5) %p0, i32 %id
  %p7 = addrspacecast ptr addrspace(5) %p6 to ptr
  %ld1 = load <2 x i16>, ptr %p7, align 4
  %zext1 = zext i16 %ld0 to i32
  %p8 = getelementptr i32, ptr addrspace(3) @var2, i32 %zext1
  %bitcast = bitcast <2 x i16> %ld1 to i32
  %cmp = icmp ult i32 0, %bitcast
  br i1 %cmp, label %bb0, label %bb1

bb0:
  br label %bb1

bb1:
  %p9 = phi ptr addrspace(3) [ %p8, %bb0 ], [ @var2, %entry ]
  %ld2 = load <2 x i16>, ptr addrspace(3) %p9, align 1
  %elt = extractelement <2 x i16> %ld2, i32 1
  %sub0 = sub i16 %elt, 2
  %sub1 = sub i16 0, %sub0
  %sext = sext i16 %sub1 to i32
  %p10 = getelementptr i64, ptr addrspace(5) %p0, i32 %sext
  %p11 = getelementptr i64, ptr addrspace(5) %p10, i32 -1
  %p12 = addrspacecast ptr addrspace(5) %p11 to ptr
  %p13 = addrspacecast ptr addrspace(3) @var2 to ptr
  %ld3 = load <4 x i32>, ptr %p5, align 8
  %ld4 = load <8 x i8>, ptr %p12, align 1
  %ld5 = load volatile i16, ptr %p13, align 4
  %ld6 = load volatile i16, ptr %p13, align 4
  store <2 x i16> %ld2, ptr addrspace(1) %p1, align 16
  store <4 x i32> %ld3, ptr addrspace(1) %out, align 16
  store <8 x i8> %ld4, ptr addrspace(1) %out, align 16
  %p14 = getelementptr i32, ptr addrspace(1) %p1, i64 30
  store i16 %ld5, ptr addrspace(1) %p14, align 8
  store i16 %ld6, ptr addrspace(1) %out, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
