; An argument of @odd cannot be bound; @fine is judged all the same.
; mcpu: gfx90a
; verdict: unsupported
; on: llvm:22
define amdgpu_kernel void @fine(ptr addrspace(1) %out, i32 %v) {
  store i32 %v, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @odd(<2 x ptr addrspace(3)> %pair) {
  ret void
}
