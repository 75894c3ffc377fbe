; what: After it has merged two loads, the vectorizer finds the other loads of their class out of program order, and asserts.
; source: no report found
; found: campaign
; mcpu: gfx950
; flags: -O3
; workgroup: 1
; seed: 54904
; strict: yes
; bad: triton:3.9.0
; good: 21 22
; pass: load-store-vectorizer
; symptom: crash
; rule: LoadStoreVectorizer.cpp: gatherChains: Assertion `Instrs[I - 1]->comesBefore(Instrs[I])' failed
; evidence: IREE 3.14.0 and the releases have no assertions.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %argument9) {
entry:
  %p0 = getelementptr i32, ptr addrspace(1) %in, i64 3
  %ld0 = load i32, ptr addrspace(1) %p0, align 4
  %trunc = trunc i64 %argument9 to i32
  %p1 = getelementptr i64, ptr addrspace(1) %in, i32 %trunc
  %p2 = getelementptr i32, ptr addrspace(1) %p1, i64 -2
  %ld1 = load i16, ptr addrspace(1) %p2, align 4
  %ld2 = load i16, ptr addrspace(1) %in, align 16
  %zext0 = zext i16 %ld2 to i32
  %lshr = lshr i32 %zext0, 30
  %zext1 = zext i32 %lshr to i64
  %p3 = getelementptr i64, ptr addrspace(1) %in, i64 %zext1
  %p4 = getelementptr i32, ptr addrspace(1) %p3, i64 2
  %ld3 = load i32, ptr addrspace(1) %p4, align 8
  store i32 %ld0, ptr addrspace(1) %out, align 16
  store i16 %ld1, ptr addrspace(1) %out, align 8
  store i32 %ld3, ptr addrspace(1) %out, align 16
  ret void
}
