; ldsfarm-reproducer: 1
; signature: crash: LoadStoreVectorizer.cpp: splitChainByAlignment: Assertion `(8 * SizeBytes) % VecElemBits == 0' failed
; kind: crash
; rule: LoadStoreVectorizer.cpp: splitChainByAlignment: Assertion `(8 * SizeBytes) % VecElemBits == 0' failed
; pass: load-store-vectorizer
; symptom: llc: LoadStoreVectorizer.cpp: splitChainByAlignment: Assertion `(8 * SizeBytes) % VecElemBits == 0' failed
; compiler: LLVM 22.1.0
; mcpu: gfx90a
; flags:
; workgroup: 1
; seed: 39222
; strict: yes

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr [64 x i32], ptr addrspace(1) %out, i32 %id
  %p1 = getelementptr i16, ptr addrspace(1) %in, i64 47
  %ld0 = load <2 x i32>, ptr addrspace(1) %p1, align 2
  %p2 = getelementptr i16, ptr addrspace(1) %in, i64 49
  %ld1 = load <2 x i32>, ptr addrspace(1) %p2, align 2
  %p3 = getelementptr i32, ptr addrspace(1) %in, i64 24
  %ld2 = load i32, ptr addrspace(1) %p3, align 16
  store <2 x i32> %ld0, ptr addrspace(1) %p0, align 16
  store <2 x i32> %ld1, ptr addrspace(1) %out, align 16
  store i32 %ld2, ptr addrspace(1) %out, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
