; what: Two scheduling regions with llvm.amdgcn.iglp.opt(1) share their counters of LDS stores, and an assertion fails.
; source: https://github.com/llvm/llvm-project/pull/137549
; found: campaign
; mcpu: gfx950
; flags: -O3
; workgroup: 1
; seed: 19853
; strict: yes
; bad: triton:3.9.0
; good: 22
; pass: machine-scheduler
; symptom: crash
; rule: AMDGPUIGroupLP.cpp: applyIGLPStrategy: Assertion `(!IsInitial || (DSWCount == 0 && DSWWithPermCount == 0 && DSWWithSharedVMEMCount == 0)) && "DSWCounters should be zero in pre-RA scheduling!"' failed
; evidence: "DSWCounters should be zero in pre-RA scheduling!" fails in the second region.

target triple = "amdgcn-amd-amdhsa"

@tile3 = internal addrspace(3) global [3072 x i8] undef, align 16

define amdgpu_kernel void @k() {
entry:
  br label %bb0

bb0:
  %phi = phi i32 [ 0, %entry ], [ %add, %bb0 ]
  store i32 0, ptr addrspace(3) @tile3, align 8
  call void @llvm.amdgcn.iglp.opt(i32 1)
  %add = add i32 %phi, 1
  %cmp = icmp ult i32 %add, 2
  br i1 %cmp, label %bb0, label %bb1

bb1:
  store i32 1, ptr addrspace(3) @tile3, align 8
  call void @llvm.amdgcn.iglp.opt(i32 1)
  ret void
}

declare void @llvm.amdgcn.iglp.opt(i32)
