; what: A pair of halves whose high one is the constant -0.0 is built as if that were +0.0.
; source: no report found
; found: a mutant, then written anew
; mcpu: gfx950
; strict: yes
; bad: 21 22
; good:
; pass: none
; symptom: wrong-output
; evidence: s_and_b32 clears the high half, which must be 0x8000.

define amdgpu_kernel void @k(ptr addrspace(1) %out, half %low) {
entry:
  %vec = insertelement <2 x half> <half 0xH0000, half 0xH8000>, half %low, i32 0
  store <2 x half> %vec, ptr addrspace(1) %out, align 4
  ret void
}
