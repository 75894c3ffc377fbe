; ldsfarm-reproducer: 1
; signature: wrong code in load-store-vectorizer, with narrow index
; kind: wrong-output
; pass: load-store-vectorizer
; symptom: byte 0 of %out is 0xae and should be 0x72 (input 0); work-item 0 stored it with `global_store_dword v0, v1, s[0:1]` (line 25)
; compiler: LLVM 22.1.2
; mcpu: gfx900
; flags:
; workgroup: 1
; strict: yes

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld0 = load i8, ptr addrspace(1) %in, align 4
  %urem = urem i8 %ld0, 100
  %add = add i8 %urem, 65
  %zext0 = zext i8 %urem to i64
  %zext1 = zext i8 %add to i64
  %p0 = getelementptr i32, ptr addrspace(1) %in, i64 %zext0
  %p1 = getelementptr i32, ptr addrspace(1) %in, i64 %zext1
  %ld1 = load i32, ptr addrspace(1) %p0, align 4
  %ld2 = load i32, ptr addrspace(1) %p1, align 4
  %sub = sub i32 %ld1, %ld2
  store i32 %sub, ptr addrspace(1) %out, align 4
  ret void
}
