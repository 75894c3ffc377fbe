; what: A subtraction from +0.0 becomes a negation, which gives -0.0 where the result is +0.0.
; source: no report found
; found: campaign
; mcpu: gfx90a
; flags:
; workgroup: 64
; seed: 12812
; strict: yes
; bad: 17 18 19 20 21 22
; good: 15 16
; pass: none
; symptom: wrong-output
; evidence: v_floor_f32 v1, -v1 follows the conversion of a byte that may be 0.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mul0 = mul i32 %id, 32
  %p0 = getelementptr i32, ptr addrspace(1) %out, i32 %mul0
  %mul1 = mul i32 %id, 16
  %zext = zext i32 %mul1 to i64
  %p1 = getelementptr i32, ptr addrspace(1) %in, i64 %zext
  %ld = load <{ <2 x i16>, i8, i8, <2 x i16> }>, ptr addrspace(1) %p1, align 8
  %extractvalue = extractvalue <{ <2 x i16>, i8, i8, <2 x i16> }> %ld, 3
  %elt = extractelement <2 x i16> %extractvalue, i32 0
  %trunc = trunc i16 %elt to i8
  %sitofp = sitofp i8 %trunc to float
  %fsub = fsub float 0.000000e+00, %sitofp
  %call = call float @llvm.floor.f32(float %fsub)
  store float %call, ptr addrspace(1) %p0, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.floor.f32(float)
