; what: With GlobalISel, a buffer load into LDS takes a divergent descriptor from the first lane, where SelectionDAG loops over the lanes.
; source: no report found
; found: campaign
; mcpu: gfx90a
; flags: -global-isel
; workgroup: 16x4
; seed: 7583
; strict: yes
; bad: 22
; good:
; pass: none
; symptom: wrong-output
; evidence: v_readfirstlane_b32 gives every lane the range of lane 0, which is empty.

target triple = "amdgcn-amd-amdhsa"

@tile4 = internal addrspace(3) global [256 x i32] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mul = mul i32 %id, 32
  %zext0 = zext i32 %mul to i64
  %p0 = getelementptr i32, ptr addrspace(1) %out, i64 %zext0
  %and = and i32 %id, 4092
  %zext1 = zext i32 %and to i64
  %p1 = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 %zext1, i32 159744)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %p1, ptr addrspace(3) @tile4, i32 4, i32 0, i32 0, i32 0, i32 2)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %p2 = getelementptr i32, ptr addrspace(3) @tile4, i32 %id
  %ld = load i32, ptr addrspace(3) %p2, align 4
  store i32 %ld, ptr addrspace(1) %p0, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1), i16, i64, i32)
declare void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8), ptr addrspace(3), i32, i32, i32, i32, i32)
