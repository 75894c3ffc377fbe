; what: An insert at a run-time index into a pair of words with flipped sign bits leaves a node unselected, and llc crashes.
; found: campaign
; source: no report found
; mcpu: gfx942
; flags: -O3
; workgroup: 1
; bad: triton:3.9.0
; good: 21
; pass: amdgpu-isel
; symptom: crash
; rule: InstrEmitter.cpp: UNREACHABLE: This target-independent node should have been selected!
; evidence: LLVM 22 and IREE 3.14.0, which have no assertions, die of SIGSEGV in the same pass.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr inbounds <4 x i32>, ptr addrspace(1) %in, i32 %id
  %p1 = getelementptr i32, ptr addrspace(1) %p0, i64 128
  %ld = load <2 x i32>, ptr addrspace(1) %p1, align 16
  %xor = xor <2 x i32> %ld, <i32 -2147483648, i32 -2147483648>
  %vec = insertelement <2 x i32> %xor, i32 0, i32 %id
  store <2 x i32> %vec, ptr addrspace(1) %out, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
