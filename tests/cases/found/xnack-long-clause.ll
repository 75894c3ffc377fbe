; what: The search for a replay hazard looks back only a few instructions, so a long run of loads may overwrite the address of its first.
; source: https://github.com/llvm/llvm-project/pull/220806
; found: campaign
; mcpu: gfx90a
; flags:
; workgroup: 1
; seed: 23568
; strict: yes
; bad: 19
; good: 15 16 17 18 20 21 22
; pass: machine-scheduler
; symptom: clause
; rule: xnack-clause
; evidence: buffer_load_dword v2, v13 begins a run whose eighth load writes v13, with no s_nop between. Rests on an unverified rule. The good releases only allocate other registers.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %p0 = alloca [520 x i64], align 8, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %zext = zext i32 %id to i64
  %p1 = getelementptr i32, ptr addrspace(1) %out, i64 %zext
  %p2 = getelementptr i64, ptr addrspace(5) %p0, i32 260
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 8 %p2, ptr addrspace(1) align 16 %in, i32 48, i1 false)
  %p3 = getelementptr i64, ptr addrspace(5) %p0, i32 260
  %p4 = addrspacecast ptr addrspace(5) %p3 to ptr
  %p5 = getelementptr i32, ptr %p4, i64 3
  store i32 0, ptr %p5, align 1
  %p6 = getelementptr i64, ptr %p4, i64 2
  store i32 0, ptr %p6, align 8
  %and = and i32 %id, 1
  %sub = sub i32 %and, 3
  %p7 = getelementptr <4 x i32>, ptr addrspace(5) %p0, i32 %sub
  %p8 = getelementptr i64, ptr addrspace(5) %p7, i32 266
  %p9 = addrspacecast ptr addrspace(5) %p8 to ptr
  %p10 = getelementptr i64, ptr addrspace(5) %p0, i32 260
  %ld0 = load i32, ptr %p9, align 8
  %p11 = getelementptr i32, ptr %p9, i64 5
  store i32 -2, ptr %p11, align 1
  %ld1 = load i64, ptr addrspace(5) %p10, align 2
  %p12 = getelementptr i32, ptr addrspace(1) %p1, i64 16
  store i32 %ld0, ptr addrspace(1) %p12, align 16
  %p13 = getelementptr i32, ptr addrspace(1) %p1, i64 17
  store i32 %id, ptr addrspace(1) %p13, align 4
  %p14 = getelementptr i32, ptr addrspace(1) %p1, i64 18
  store i64 %ld1, ptr addrspace(1) %p14, align 8
  %p15 = getelementptr i64, ptr addrspace(5) %p0, i32 262
  %ld2 = load <4 x i32>, ptr addrspace(5) %p15, align 8
  %p16 = getelementptr i64, ptr addrspace(5) %p0, i32 264
  %ld3 = load <4 x i32>, ptr addrspace(5) %p16, align 8
  store <4 x i32> %ld2, ptr addrspace(1) %p1, align 16
  store <4 x i32> %ld3, ptr addrspace(1) %out, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.memcpy.p5.p1.i32(ptr addrspace(5), ptr addrspace(1), i32, i1)
