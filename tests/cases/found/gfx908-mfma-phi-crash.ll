; what: llc -O2 for gfx908 dies of SIGSEGV in the greedy register allocator, on an MFMA whose accumulator is a phi of constants.
; source: no report found
; mcpu: gfx908
; workgroup: 64
; bad: 22
; good:
; pass: amdgpu-pre-ra-optimizations
; symptom: crash
; rule: SIGSEGV in 'Greedy Register Allocator' at llvm::VirtRegAuxInfo::weightCalcHelper < llvm::VirtRegAuxInfo::calculateSpillWeightsAndHints

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld0 = load i32, ptr addrspace(1) %in, align 4
  br i1 false, label %bb0, label %bb1

bb0:
  br label %bb1

bb1:
  %phi0 = phi <16 x i32> [ zeroinitializer, %bb0 ], [ <i32 65, i32 65, i32 65, i32 65, i32 65, i32 65, i32 65, i32 65, i32 65, i32 65, i32 65, i32 65, i32 65, i32 65, i32 65, i32 65>, %entry ]
  %cmp = icmp ne i32 %ld0, 0
  br i1 %cmp, label %bb2, label %bb3

bb2:
  %ld1 = load i32, ptr addrspace(1) %in, align 4
  %elt = extractelement <16 x i32> %phi0, i32 0
  %call = call <16 x i32> @llvm.amdgcn.mfma.i32.16x16x4i8(i32 %ld1, i32 %elt, <16 x i32> %phi0, i32 0, i32 0, i32 0)
  br label %bb3

bb3:
  %phi1 = phi <16 x i32> [ %call, %bb2 ], [ %phi0, %bb1 ]
  store <16 x i32> %phi1, ptr addrspace(1) %out, align 16
  ret void
}

declare <16 x i32> @llvm.amdgcn.mfma.i32.16x16x4i8(i32, i32, <16 x i32>, i32, i32, i32)
