; what: A variable that is less aligned than its type pushes later fields of the kernel's LDS struct off their alignment.
; source: no report found
; found: campaign
; mcpu: gfx942
; flags:
; workgroup: 1
; args: in=i32:4..4
; bad: 17 18 19 20 21 22
; good:
; pass: none
; symptom: wrong-output
; evidence: The pass counts on @vector at byte 16 but builds a struct that is not packed, so it lands at 32 and @words at 144. The kernel stores the low seven bits of @words + 4, and gets 20.

target triple = "amdgcn-amd-amdhsa"

@first = internal addrspace(3) global [16 x i8] undef, align 128
@vector = internal addrspace(3) global <4 x i64> undef, align 8
@words = internal addrspace(3) global [2 x i32] undef, align 128

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  store i8 1, ptr addrspace(3) @first, align 128
  store i64 2, ptr addrspace(3) @vector, align 8
  %n = load i32, ptr addrspace(1) %in
  %p = getelementptr i8, ptr addrspace(3) @words, i32 %n
  store i32 3, ptr addrspace(3) %p
  %a = ptrtoint ptr addrspace(3) %p to i32
  %r = and i32 %a, 127
  store i32 %r, ptr addrspace(1) %out
  ret void
}
