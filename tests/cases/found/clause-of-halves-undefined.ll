; what: Two 16-bit loads into the halves of one register are bundled as a clause that uses the whole register before it is defined.
; source: https://github.com/llvm/llvm-project/pull/201004
; found: campaign
; mcpu: gfx1100
; flags: -O3 -verify-machineinstrs -amdgpu-load-store-vectorizer=0
; workgroup: 1
; seed: 54
; strict: yes
; bad: 21 22
; good: 19
; pass: si-insert-hard-clauses
; symptom: crash
; rule: Bad machine code: Using an undefined physical register (After SI Insert Hard Clauses)
; evidence: The machine verifier refuses the bundle.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %p = getelementptr i16, ptr addrspace(1) %in, i64 1
  %ld0 = load i16, ptr addrspace(1) %p, align 2
  %ld1 = load i16, ptr addrspace(1) %in, align 2
  %vec0 = insertelement <2 x i16> <i16 -8192, i16 -8192>, i16 %ld0, i32 0
  %vec1 = insertelement <2 x i16> %vec0, i16 %ld1, i32 1
  store <2 x i16> %vec1, ptr addrspace(1) %out, align 8
  ret void
}
