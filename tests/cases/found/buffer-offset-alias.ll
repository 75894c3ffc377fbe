; what: Alias analysis looks through llvm.amdgcn.make.buffer.rsrc but leaves out the access's offset, so a plain store moves past a buffer store to its bytes.
; source: no report found
; mcpu: gfx803
; flags:
; workgroup: 1
; bad: 17 18 19
; good: 20 21
; pass: machine-scheduler
; symptom: wrong-output
; evidence: flat_store_short to byte 18 of %work comes after buffer_store_dwordx4 at offset:12, and overwrites two of its bytes. In the IR it comes first.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %work) {
entry:
  %p0 = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p1(ptr addrspace(1) %in, i16 0, i32 2147483646, i32 159744)
  %call = call <3 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v3i32(ptr addrspace(8) %p0, i32 0, i32 4, i32 0)
  %p1 = getelementptr i8, ptr addrspace(1) %work, i32 18
  store i16 0, ptr addrspace(1) %p1, align 2
  %p2 = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p1(ptr addrspace(1) %work, i16 0, i32 2147483646, i32 159744)
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> <i32 8, i32 -1985229321, i32 324508646, i32 -1660720683>, ptr addrspace(8) %p2, i32 12, i32 0, i32 0)
  store <3 x i32> %call, ptr addrspace(1) %out, align 8
  store i32 0, ptr addrspace(1) %out, align 4
  ret void
}

declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p1(ptr addrspace(1), i16, i32, i32)
declare <3 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v3i32(ptr addrspace(8), i32, i32, i32)
declare void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32>, ptr addrspace(8), i32, i32, i32)
