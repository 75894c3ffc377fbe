; what: An index into a uniform vector of 64-bit elements goes into m0 as it is, where s_movrels_b64 counts registers.
; source: https://github.com/llvm/llvm-project/pull/216698
; found: a mutant, then written anew
; mcpu: gfx942
; flags: -O3 -global-isel
; args: i=1
; strict: yes
; bad: triton:3.9.0
; good: 19 21 22
; pass: none
; symptom: wrong-output
; evidence: With m0 = 1, s_movrels_b64 reads the high half of element 0 and the low half of element 1.

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %i) {
entry:
  %elt = extractelement <4 x i64> <i64 3, i64 5, i64 7, i64 9>, i32 %i
  store i64 %elt, ptr addrspace(1) %out
  ret void
}
