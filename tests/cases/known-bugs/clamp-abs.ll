; what: max(v, |v|) with a clamp to 0..1 is taken for a plain clamp of v.
; source: https://github.com/llvm/llvm-project/pull/224517
; mcpu: gfx900
; flags:
; workgroup: 64
; bad: 15 16 17 18 19 20 21 22
; good:
; symptom: wrong-output
; evidence: Only v_mul_f32_e64 ... clamp is left, with no v_max and no |v|. For v = -0.5 the result must be 0.5 and is 0.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %pin = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %tid
  %pout = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %tid
  %x = load i32, ptr addrspace(1) %pin, align 4
  %xi = ashr i32 %x, 24
  %xf = sitofp i32 %xi to float
  %v = fmul float %xf, 0x3F80000000000000
  %a = call float @llvm.fabs.f32(float %v)
  %m = call float @llvm.maxnum.f32(float %v, float %a)
  %lo = call float @llvm.maxnum.f32(float %m, float 0.0)
  %r = call float @llvm.minnum.f32(float %lo, float 1.0)
  store float %r, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.fabs.f32(float)
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
