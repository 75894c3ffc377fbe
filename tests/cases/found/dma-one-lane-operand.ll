; what: The memory operand of a load into LDS covers only the first lane's word, so another lane's read of its own word is scheduled before it.
; found: campaign
; source: no report found
; mcpu: gfx90a
; flags: -O3 -global-isel
; workgroup: 64
; bad: 21 22 triton:3.9.0 iree:3.14.0
; good: 20 -amdgpu-use-aa-in-codegen=0
; pass: postmisched
; symptom: bad-access
; rule: unwritten-bytes
; evidence: ds_read_b32 of byte 20 comes before global_load_ushort ... lds, whose operand is a store of 4 bytes at byte 0. LLVM 22 also fails with SelectionDAG at -O3.

target triple = "amdgcn-amd-amdhsa"

@tile5 = internal addrspace(3) global [128 x i32] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %cmp = icmp eq i32 %id, 5
  br i1 %cmp, label %bb0, label %bb1

bb0:
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) @tile5, i32 2, i32 0, i32 2)
  %mul = mul i32 %id, 2
  %p0 = getelementptr i16, ptr addrspace(3) @tile5, i32 %mul
  %ld = load i32, ptr addrspace(3) %p0, align 4
  %urem = urem i32 %ld, 100
  %p1 = getelementptr i16, ptr addrspace(1) %in, i32 %urem
  %sub = sub i32 %id, -16384
  %shl = shl i32 %sub, 2
  %p2 = getelementptr i16, ptr addrspace(1) %p1, i32 %shl
  %p3 = getelementptr i16, ptr addrspace(1) %p2, i32 -65536
  store i32 0, ptr addrspace(1) %p3, align 2
  br label %bb1

bb1:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)
