; what: The memory operand of a load into LDS leaves out the intrinsic's offset, so a store to the same bytes does not wait for it.
; source: no report found
; found: campaign
; mcpu: gfx900
; workgroup: 1
; seed: 54878
; strict: yes
; bad: 21 22
; good:
; pass: none
; symptom: missing-wait
; rule: lds-before-load
; evidence: ds_write_b16 to byte 2290 follows the load to bytes 2288 to 2291 with no wait.

target triple = "amdgcn-amd-amdhsa"

@tile2 = internal addrspace(3) global [128 x i32] undef, align 16
@tile6 = internal addrspace(3) global [636 x i32] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %in) {
entry:
  call void @llvm.amdgcn.struct.buffer.load.lds(<4 x i32> zeroinitializer, ptr addrspace(3) @tile2, i32 2, i32 63, i32 0, i32 0, i32 0, i32 1)
  call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) nonnull %in, ptr addrspace(3) @tile6, i32 4, i32 2032, i32 0)
  %p0 = getelementptr i8, ptr addrspace(3) @tile6, i32 256
  call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) nonnull %in, ptr addrspace(3) nonnull %p0, i32 4, i32 2032, i32 1)
  %p1 = getelementptr i8, ptr addrspace(3) @tile6, i32 2290
  store i16 0, ptr addrspace(3) %p1, align 2
  ret void
}

declare void @llvm.amdgcn.struct.buffer.load.lds(<4 x i32>, ptr addrspace(3), i32, i32, i32, i32, i32, i32)
declare void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)
