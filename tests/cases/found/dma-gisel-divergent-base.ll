; what: GlobalISel's bank legalizer asserts on a buffer load into LDS whose base it cannot prove uniform.
; source: no report found
; mcpu: gfx950
; flags: -global-isel
; workgroup: 64
; bad: triton:3.9.0 iree:3.14.0
; good: 20 21 22
; pass: none
; symptom: crash
; rule: AMDGPURegBankLegalizeHelper.cpp: applyMappingSrc: Assertion `RB == getRegBankFromID(MethodIDs[i])' failed

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = and i32 %id, -64
  %base = getelementptr i32, ptr addrspace(3) @tile, i32 %first
  call void @llvm.amdgcn.raw.buffer.load.lds(<4 x i32> zeroinitializer, ptr addrspace(3) %base, i32 4, i32 0, i32 0, i32 0, i32 0)
  store i32 1, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.raw.buffer.load.lds(<4 x i32>, ptr addrspace(3), i32, i32, i32, i32, i32)
