; what: A kernel reads a buffer fat pointer argument from another offset than its metadata gives.
; source: no report found
; found: a mutant, then written anew
; mcpu: gfx942
; flags: -O3
; strict: yes
; bad: 19 21 22
; good:
; pass: none
; symptom: wrong-output
; evidence: The metadata has .offset: 16 for %fat, and the code loads it from offset 32.

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(7) %fat) {
entry:
  %ld = load i32, ptr addrspace(7) %fat, align 4
  store i32 %ld, ptr addrspace(1) %out
  ret void
}
