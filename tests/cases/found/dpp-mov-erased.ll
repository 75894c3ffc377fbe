; what: A DPP move is combined into one user and erased, though a register tuple uses it too.
; source: no report found
; found: campaign
; mcpu: gfx1100
; workgroup: 128
; seed: 15760
; strict: yes
; bad: 21 22
; good: 19
; pass: gcn-dpp-combine
; symptom: wrong-output
; evidence: global_store_b64 takes its high word from v1, which holds the address.

target triple = "amdgcn-amd-amdhsa"

@lds1 = internal addrspace(3) global [640 x i32] undef, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %zext = zext i32 %id to i64
  %p0 = getelementptr [64 x i32], ptr addrspace(1) %out, i64 %zext
  %p1 = getelementptr [5 x i32], ptr addrspace(3) @lds1, i32 %id
  store <4 x i32> zeroinitializer, ptr addrspace(3) %p1, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %call = call i32 @llvm.amdgcn.mov.dpp.i32(i32 0, i32 163, i32 15, i32 15, i1 true)
  %sub = sub i32 127, %id
  %mul = mul i32 %sub, 5
  %p2 = getelementptr i32, ptr addrspace(3) @lds1, i32 %mul
  store i16 0, ptr addrspace(3) @lds1, align 4
  %and = and i32 %call, 1
  %xor = xor i32 %and, 1
  %p3 = getelementptr [3 x i32], ptr addrspace(3) %p2, i32 %xor
  %ld = load atomic i32, ptr addrspace(3) %p3 monotonic, align 4
  store i32 0, ptr addrspace(1) %p0, align 16
  %p4 = getelementptr i32, ptr addrspace(1) %p0, i64 1
  store i32 %call, ptr addrspace(1) %p4, align 4
  store i32 %ld, ptr addrspace(1) %out, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.mov.dpp.i32(i32, i32, i32, i32, i1)
