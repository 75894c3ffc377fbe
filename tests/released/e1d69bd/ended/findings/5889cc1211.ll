; ldsfarm-reproducer: 1
; signature: wrong code in lowering, with dot product
; kind: wrong-output
; pass: amdgpu-isel
; symptom: byte 0 of %out is 0x3b and should be 0xbb (input 0); work-item 0 stored it with `global_store_b64 v1, v[0:1], s[0:1]` (line 24)
; compiler: LLVM 22.1.0
; mcpu: gfx1200
; flags:
; workgroup: 1
; seed: 7224
; strict: yes

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %work) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %zext0 = zext i32 %id to i64
  %p = getelementptr i32, ptr addrspace(1) %in, i64 %zext0
  %ld0 = load i16, ptr addrspace(1) %work, align 4
  %ld1 = load i8, ptr addrspace(1) %p, align 16
  %ld2 = load i8, ptr addrspace(1) %in, align 1
  %sext = sext i16 %ld0 to i64
  %zext1 = zext i8 %ld1 to i64
  %zext2 = zext i8 %ld1 to i64
  %mul0 = mul i64 %zext1, %zext2
  %sub = sub i64 %sext, %mul0
  %zext3 = zext i8 %ld2 to i64
  %zext4 = zext i8 %ld1 to i64
  %mul1 = mul i64 %zext3, %zext4
  %add = add i64 %sub, %mul1
  store i64 %add, ptr addrspace(1) %out, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
