; what: On gfx950 the result of an MFMA of 16 passes needs 20 wait states, and the search for it stops at 19.
; source: https://github.com/llvm/llvm-project/pull/222040
; found: campaign
; mcpu: gfx950
; flags: -O3 -amdgpu-load-store-vectorizer=0 -enable-misched=0 -enable-post-misched=0
; workgroup: 2x8x4
; seed: 11640
; strict: yes
; bad: 22 triton:3.9.0
; good:
; pass: machine-cp
; symptom: hazard
; rule: mfma-then-use
; evidence: The first store of v[28:31] follows v_mfma_f32_32x32x4_2b_bf16 after 19 instructions, with no s_nop. checkMAIVALUHazards looks back 19.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "target-features"="+enable-flat-scratch,+precise-memory,-load-store-opt" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.z()
  %p0 = getelementptr [64 x i32], ptr addrspace(1) %out, i32 %id
  %ld = load i32, ptr addrspace(1) %in, align 8
  %call = call <32 x float> @llvm.amdgcn.mfma.f32.32x32x4bf16.1k(<4 x i16> zeroinitializer, <4 x i16> zeroinitializer, <32 x float> zeroinitializer, i32 0, i32 0, i32 0)
  %shufflevector0 = shufflevector <32 x i32> zeroinitializer, <32 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %shufflevector1 = shufflevector <32 x i32> zeroinitializer, <32 x i32> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %shufflevector2 = shufflevector <32 x i32> zeroinitializer, <32 x i32> poison, <4 x i32> <i32 8, i32 9, i32 10, i32 11>
  %shufflevector3 = shufflevector <32 x i32> zeroinitializer, <32 x i32> poison, <4 x i32> <i32 12, i32 13, i32 14, i32 15>
  %shufflevector4 = shufflevector <32 x i32> zeroinitializer, <32 x i32> poison, <4 x i32> <i32 16, i32 17, i32 18, i32 19>
  %shufflevector5 = shufflevector <32 x i32> zeroinitializer, <32 x i32> poison, <4 x i32> <i32 20, i32 21, i32 22, i32 23>
  %shufflevector6 = shufflevector <32 x i32> zeroinitializer, <32 x i32> poison, <4 x i32> <i32 24, i32 25, i32 26, i32 27>
  %shufflevector7 = shufflevector <32 x i32> zeroinitializer, <32 x i32> poison, <4 x i32> <i32 28, i32 29, i32 30, i32 31>
  %p1 = getelementptr i32, ptr addrspace(1) %p0, i64 1
  store i32 %ld, ptr addrspace(1) %p1, align 4
  store i32 0, ptr addrspace(1) %p0, align 8
  %p2 = getelementptr i32, ptr addrspace(1) %p0, i64 4
  store <2 x i64> zeroinitializer, ptr addrspace(1) %p2, align 16
  store i32 0, ptr addrspace(1) %out, align 16
  store i32 0, ptr addrspace(1) %p0, align 4
  store i32 0, ptr addrspace(1) %out, align 8
  store i32 0, ptr addrspace(1) %p0, align 4
  %p3 = getelementptr i32, ptr addrspace(1) %p0, i64 12
  store <32 x float> %call, ptr addrspace(1) %p3, align 16
  %p4 = getelementptr i32, ptr addrspace(1) %p0, i64 44
  store <4 x i32> %shufflevector0, ptr addrspace(1) %p4, align 16
  %p5 = getelementptr i32, ptr addrspace(1) %p0, i64 48
  store <4 x i32> %shufflevector1, ptr addrspace(1) %p5, align 16
  %p6 = getelementptr i32, ptr addrspace(1) %p0, i64 52
  store <4 x i32> %shufflevector2, ptr addrspace(1) %p6, align 16
  %p7 = getelementptr i32, ptr addrspace(1) %p0, i64 56
  store <4 x i32> %shufflevector3, ptr addrspace(1) %p7, align 16
  %elt0 = extractelement <4 x i32> %shufflevector4, i32 0
  %elt1 = extractelement <4 x i32> %shufflevector4, i32 1
  %add0 = add i32 %elt0, %elt1
  %elt2 = extractelement <4 x i32> %shufflevector4, i32 2
  %add1 = add i32 %add0, %elt2
  %elt3 = extractelement <4 x i32> %shufflevector4, i32 3
  %add2 = add i32 %add1, %elt3
  %elt4 = extractelement <4 x i32> %shufflevector5, i32 0
  %add3 = add i32 %add2, %elt4
  %elt5 = extractelement <4 x i32> %shufflevector5, i32 1
  %add4 = add i32 %add3, %elt5
  %elt6 = extractelement <4 x i32> %shufflevector5, i32 2
  %add5 = add i32 %add4, %elt6
  %elt7 = extractelement <4 x i32> %shufflevector5, i32 3
  %add6 = add i32 %add5, %elt7
  %elt8 = extractelement <4 x i32> %shufflevector6, i32 0
  %add7 = add i32 %add6, %elt8
  %elt9 = extractelement <4 x i32> %shufflevector6, i32 1
  %add8 = add i32 %add7, %elt9
  %elt10 = extractelement <4 x i32> %shufflevector6, i32 2
  %add9 = add i32 %add8, %elt10
  %elt11 = extractelement <4 x i32> %shufflevector6, i32 3
  %add10 = add i32 %add9, %elt11
  %elt12 = extractelement <4 x i32> %shufflevector7, i32 0
  %add11 = add i32 %add10, %elt12
  %elt13 = extractelement <4 x i32> %shufflevector7, i32 1
  %add12 = add i32 %add11, %elt13
  %elt14 = extractelement <4 x i32> %shufflevector7, i32 2
  %add13 = add i32 %add12, %elt14
  %elt15 = extractelement <4 x i32> %shufflevector7, i32 3
  %add14 = add i32 %add13, %elt15
  store i32 %add14, ptr addrspace(1) %out, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.z()
declare <32 x float> @llvm.amdgcn.mfma.f32.32x32x4bf16.1k(<4 x i16>, <4 x i16>, <32 x float>, i32, i32, i32)
