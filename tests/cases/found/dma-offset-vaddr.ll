; what: si-load-store-opt gives loads into LDS a shared 64-bit base and an immediate offset, but leaves m0 alone, so the offset moves the LDS address too.
; source: https://github.com/llvm/llvm-project/pull/176816
; mcpu: gfx1030
; flags:
; workgroup: 32
; bad: 19 20 21 22
; good:
; pass: si-load-store-opt
; symptom: bad-access
; rule: unwritten-bytes
; evidence: With m0 = 0x200 the first load gets offset:-256, so it fills row 1 and row 2 is never written. Work-item t must store in[t + 1].

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [256 x i32] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %first = getelementptr i32, ptr addrspace(1) %row, i64 1
  %second = getelementptr i32, ptr addrspace(1) %row, i64 65
  %row2 = getelementptr i32, ptr addrspace(3) @tile, i32 128
  %row3 = getelementptr i32, ptr addrspace(3) @tile, i32 192
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %first, ptr addrspace(3) %row2, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %second, ptr addrspace(3) %row3, i32 4, i32 0, i32 0)
  %slot = getelementptr i32, ptr addrspace(3) %row2, i32 %id
  %r = load i32, ptr addrspace(3) %slot
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)
