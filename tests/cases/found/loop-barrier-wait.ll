; what: The wait before a barrier at the head of a loop lets the LDS store of the previous round stay in flight.
; source: https://github.com/llvm/llvm-project/pull/220357
; found: campaign
; mcpu: gfx1100
; flags:
; workgroup: 64
; seed: 33148
; strict: yes
; bad: 22 triton:3.9.0 iree:3.14.0
; good: 15 16 17 18 19 20 21
; pass: none
; symptom: missing-wait
; rule: store-in-flight-at-barrier
; evidence: s_waitcnt lgkmcnt(1) stands before s_barrier, and ds_store_b32 is the last LDS instruction of the loop.

target triple = "amdgcn-amd-amdhsa"

@lds1 = addrspace(3) global [1536 x i32] undef, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %a) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %me = getelementptr i32, ptr addrspace(3) @lds1, i32 %id
  %o = xor i32 %id, 32
  %other = getelementptr i32, ptr addrspace(3) @lds1, i32 %o
  store i32 0, ptr addrspace(3) %me, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %ld0 = load i8, ptr addrspace(1) %in, align 1
  %ld1 = load i32, ptr addrspace(3) @lds1, align 2
  %add0 = add i32 %ld1, 2
  br label %bb0

bb0:
  %phi = phi i32 [ 0, %entry ], [ %add1, %bb0 ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %mul0 = mul i32 %phi, 64
  %p0 = getelementptr i32, ptr addrspace(3) %other, i32 %mul0
  %ld2 = load i16, ptr addrspace(3) %p0, align 2
  %xor = xor i32 %phi, 1
  %mul1 = mul i32 %xor, 64
  %p1 = getelementptr i32, ptr addrspace(3) %me, i32 %mul1
  store i32 %a, ptr addrspace(3) %p1, align 4
  %add1 = add i32 %phi, 1
  %cmp = icmp ult i32 %add1, %add0
  br i1 %cmp, label %bb0, label %bb1

bb1:
  %q = getelementptr i64, ptr addrspace(1) %out, i32 %id
  %p2 = getelementptr i32, ptr addrspace(1) %q, i64 1
  store i8 %ld0, ptr addrspace(1) %p2, align 4
  store i16 %ld2, ptr addrspace(1) %q, align 4
  ret void
}

declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.workitem.id.x()
