; what: A product with -1 that has nuw becomes a subtraction from 0 with nuw, which only 0 satisfies.
; source: https://github.com/llvm/llvm-project/issues/203972
; found: campaign
; mcpu: gfx90a
; flags: -O3 -global-isel
; workgroup: 1
; seed: 42260
; strict: yes
; bad: triton:3.9.0
; good: 19 21 22
; pass: none
; symptom: wrong-output
; evidence: The kernel stores the constant 0 and loads nothing, where 1 times -1 is valid and gives -8.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load i32, ptr addrspace(1) %in, align 1
  %lshr = lshr i32 %ld, 31
  %mul = mul nuw i32 %lshr, -1
  %shl = shl i32 %mul, 3
  store i32 %shl, ptr addrspace(1) %out, align 8
  ret void
}
