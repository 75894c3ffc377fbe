; The launch must align the LDS argument as the accesses claim.
; mcpu: gfx90a
; verdict: pass
; on: llvm:22
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(3) %tile) {
  %v = load <8 x i32>, ptr addrspace(1) %in
  store volatile <8 x i32> %v, ptr addrspace(3) %tile
  %back = load volatile <8 x i32>, ptr addrspace(3) %tile
  store <8 x i32> %back, ptr addrspace(1) %out
  ret void
}
