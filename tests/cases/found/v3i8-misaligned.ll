; what: The first two bytes of an unaligned <3 x i8> are read from LDS at once, on a chip that allows no misaligned DS access.
; source: no report found
; found: campaign
; mcpu: gfx803
; flags:
; workgroup: 1
; bad: 15 16 17 18 19 20 21 22
; good:
; pass: none
; symptom: bad-access
; rule: misaligned
; evidence: ds_read_u16 v3, v0 offset:3 with v0 = 0; its memory operand still says align 1.

target triple = "amdgcn-amd-amdhsa"

@bytes = internal addrspace(3) global [8 x i8] undef, align 8

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  store i64 0, ptr addrspace(3) @bytes
  %p = getelementptr i8, ptr addrspace(3) @bytes, i32 3
  %x = load <3 x i8>, ptr addrspace(3) %p, align 1
  store <3 x i8> %x, ptr addrspace(1) %out
  ret void
}
