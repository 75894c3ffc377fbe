; what: GlobalISel makes a clamp of maxnum(minnum(x, 1), 0) though x may be a NaN, which must give 1 and gives 0.
; source: https://github.com/llvm/llvm-project/pull/220604
; found: campaign
; mcpu: gfx942
; flags: -global-isel
; workgroup: 64
; seed: 16922
; strict: yes
; bad: 19 22 triton:3.9.0 iree:3.14.0
; good:
; pass: none
; symptom: wrong-output
; evidence: Only v_max_f32 with clamp is left. The nnan is on the maxnum alone, whose operand is never a NaN.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mul = mul i32 %id, 64
  %p0 = getelementptr i32, ptr addrspace(1) %out, i32 %mul
  %p1 = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %id
  %ld = load float, ptr addrspace(1) %p1, align 16
  %call0 = call float @llvm.minnum.f32(float %ld, float 1.000000e+00)
  %call1 = call nnan float @llvm.maxnum.f32(float %call0, float 0.000000e+00)
  store float %call1, ptr addrspace(1) %p0, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.minnum.f32(float, float)
declare float @llvm.maxnum.f32(float, float)
