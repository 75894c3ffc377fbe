; ldsfarm-reproducer: 1
; signature: wrong code in load-store-vectorizer, with overlapping accesses
; kind: wrong-output
; pass: load-store-vectorizer
; symptom: byte 4 of %out is 0xda and should be 0x17 (input 0); work-item 0 stored it with `global_store_dwordx2 v0, v[2:3], s[0:1]` (line 18)
; compiler: LLVM 22.1.2
; mcpu: gfx90a
; flags:
; workgroup: 1
; strict: yes

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %p0 = getelementptr i8, ptr addrspace(1) %in, i32 32
  %p1 = getelementptr i8, ptr addrspace(1) %in, i32 30
  %p2 = getelementptr i8, ptr addrspace(1) %in, i32 28
  %ld0 = load <2 x i32>, ptr addrspace(1) %p0, align 16
  %ld1 = load i32, ptr addrspace(1) %p1, align 2
  %ld2 = load <2 x i32>, ptr addrspace(1) %p2, align 4
  %p3 = getelementptr i8, ptr addrspace(1) %out, i32 16
  store <2 x i32> %ld0, ptr addrspace(1) %out, align 16
  store <2 x i32> %ld2, ptr addrspace(1) %p3, align 16
  store i32 %ld1, ptr addrspace(1) %out, align 4
  ret void
}
