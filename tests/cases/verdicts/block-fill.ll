; One step of the reference is a long loop in machine code.
; mcpu: gfx90a
; verdict: pass
; on: llvm:22
@tile = internal addrspace(3) global [4096 x i32] poison, align 16
define amdgpu_kernel void @clear(ptr addrspace(1) %out, i32 %n) {
  call void @llvm.memset.p3.i32(ptr addrspace(3) align 16 @tile, i8 7, i32 16384, i1 false)
  %p = getelementptr i32, ptr addrspace(3) @tile, i32 %n
  %v = load i32, ptr addrspace(3) %p
  store i32 %v, ptr addrspace(1) %out
  ret void
}
declare void @llvm.memset.p3.i32(ptr addrspace(3), i8, i32, i1)
