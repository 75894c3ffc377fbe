; what: A value that is loaded from a promoted alloca as two of its elements, and stored back after another store, is lost.
; source: no report found
; found: campaign
; mcpu: gfx90a
; flags:
; workgroup: 1
; seed: 45880
; strict: yes
; bad: triton:3.9.0 iree:3.14.0
; good: 15 16 17 18 19 20 21 22
; pass: amdgpu-promote-alloca
; symptom: wrong-output
; evidence: The kernel stores the constant 0, and not 0x3320.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %p0 = alloca [2 x i8], align 16, addrspace(5)
  store i8 32, ptr addrspace(5) %p0, align 4
  %p1 = getelementptr i8, ptr addrspace(5) %p0, i32 1
  store i8 51, ptr addrspace(5) %p1, align 1
  br label %bb

bb:
  %ld0 = load i16, ptr addrspace(5) %p0, align 16
  store i16 0, ptr addrspace(5) %p0, align 16
  store i16 %ld0, ptr addrspace(5) %p0, align 4
  %ld1 = load i16, ptr addrspace(5) %p0, align 16
  store i16 %ld1, ptr addrspace(1) %out, align 16
  ret void
}
