; Every stored byte is poison and matches anything.
; mcpu: gfx90a
; args: v=64
; verdict: pass
; on: llvm:22
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %v) {
  %r = shl i32 1, %v
  store i32 %r, ptr addrspace(1) %out
  ret void
}
