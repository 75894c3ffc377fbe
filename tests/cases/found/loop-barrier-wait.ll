; what: The wait before a barrier at the head of a loop lets the LDS store of the previous round stay in flight.
; source: https://github.com/llvm/llvm-project/pull/220357
; found: campaign
; mcpu: gfx1100
; flags:
; workgroup: 64
; seed: 33148
; strict: yes
; bad: 22
; good: 15 16 17 18 19 20 21
; pass: none
; symptom: missing-wait
; rule: store-in-flight-at-barrier
; evidence: s_waitcnt lgkmcnt(1) stands before s_barrier, and ds_store_b32 is the last LDS instruction of the loop.

target triple = "amdgcn-amd-amdhsa"

@lds1 = addrspace(3) global [1536 x i16] undef, align 2

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %argument9) {
entry:
  store i32 0, ptr addrspace(3) @lds1, align 2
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
  %mul0 = mul i32 %phi, 4
  %p0 = getelementptr i16, ptr addrspace(3) @lds1, i32 %mul0
  %ld2 = load i16, ptr addrspace(3) %p0, align 2
  %xor = xor i32 %phi, 1
  %mul1 = mul i32 %xor, 4
  %p1 = getelementptr i16, ptr addrspace(3) @lds1, i32 %mul1
  store i32 %argument9, ptr addrspace(3) %p1, align 2
  %add1 = add i32 %phi, 1
  %cmp = icmp ult i32 %add1, %add0
  br i1 %cmp, label %bb0, label %bb1

bb1:
  %p2 = getelementptr i32, ptr addrspace(1) %out, i64 3
  store i8 %ld0, ptr addrspace(1) %p2, align 4
  store i16 %ld2, ptr addrspace(1) %out, align 4
  ret void
}

declare void @llvm.amdgcn.s.barrier()
