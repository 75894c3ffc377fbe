; what: Loads into one LDS variable share a wait slot, and a read is compared with only the first of them, so it does not wait for the second.
; source: no report found
; found: campaign
; mcpu: gfx900
; workgroup: 1
; seed: 54878
; strict: yes
; bad: 21 22 triton:3.9.0 iree:3.14.0
; good:
; pass: none
; symptom: missing-wait
; rule: lds-before-load
; evidence: ds_read_u16 of byte 2290 of @tile6 follows the load to its bytes 2288 to 2291 with no wait. Without the load to byte 2032 there is one.

target triple = "amdgcn-amd-amdhsa"

@tile2 = internal addrspace(3) global [128 x i32] undef, align 16
@tile6 = internal addrspace(3) global [636 x i32] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  call void @llvm.amdgcn.struct.buffer.load.lds(<4 x i32> zeroinitializer, ptr addrspace(3) @tile2, i32 2, i32 63, i32 0, i32 0, i32 0, i32 1)
  call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) nonnull %in, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile6, i32 2032), i32 4, i32 0, i32 0)
  %p0 = getelementptr i8, ptr addrspace(3) @tile6, i32 2288
  call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) nonnull %in, ptr addrspace(3) nonnull %p0, i32 4, i32 0, i32 1)
  %p1 = getelementptr i8, ptr addrspace(3) @tile6, i32 2290
  %r = load i16, ptr addrspace(3) %p1
  store i16 %r, ptr addrspace(1) %out
  ret void
}

declare void @llvm.amdgcn.struct.buffer.load.lds(<4 x i32>, ptr addrspace(3), i32, i32, i32, i32, i32, i32)
declare void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)
