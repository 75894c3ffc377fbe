; llc declines a fixed LDS address outside the frame on purpose.
; mcpu: gfx90a
; verdict: invalid
; on: llvm:22
@pinned = addrspace(3) global i16 poison, align 2, !absolute_symbol !0
define amdgpu_kernel void @k(ptr addrspace(1) %out, i16 %v) {
  store volatile i16 %v, ptr addrspace(3) @pinned
  %back = load volatile i16, ptr addrspace(3) @pinned
  store i16 %back, ptr addrspace(1) %out
  ret void
}
!0 = !{i32 8, i32 9}
