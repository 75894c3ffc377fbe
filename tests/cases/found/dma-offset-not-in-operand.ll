; what: The memory operand of a buffer load into LDS leaves out the intrinsic's offset, so a read of those bytes does not wait for it.
; source: https://github.com/llvm/llvm-project/pull/175845
; found: campaign
; mcpu: gfx942
; workgroup: 1
; seed: 54878
; strict: yes
; bad: 22
; good:
; pass: none
; symptom: missing-wait
; rule: lds-before-load
; evidence: ds_read_u16 of byte 258 follows the load to bytes 256 to 259 with no wait. With an offset of 0 there is one.

target triple = "amdgcn-amd-amdhsa"

@tile2 = internal addrspace(3) global [320 x i32] undef, align 16
@tile3 = internal addrspace(3) global [256 x i32] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %p0 = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 1024, i32 159744)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %p0, ptr addrspace(3) @tile2, i32 4, i32 0, i32 0, i32 256, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %p0, ptr addrspace(3) @tile3, i32 4, i32 0, i32 0, i32 0, i32 0)
  %p3 = getelementptr i16, ptr addrspace(3) @tile2, i32 129
  %ld = load i16, ptr addrspace(3) %p3, align 2
  store i16 %ld, ptr addrspace(1) %out, align 2
  ret void
}

declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1), i16, i64, i32)
declare void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8), ptr addrspace(3), i32, i32, i32, i32, i32)
