; what: llvm.exp2 and llvm.exp flush denormal results though denormals are on.
; source: no report found
; mcpu: gfx900
; flags:
; workgroup: 1
; seed: 4306
; strict: yes
; bad: 15 16
; good: 17
; pass: none
; symptom: wrong-output

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load <4 x i8>, ptr addrspace(1) %in, align 4
  %uitofp = uitofp <4 x i8> %ld to <4 x float>
  %fneg = fneg <4 x float> %uitofp
  %call = call <4 x float> @llvm.exp2.v4f32(<4 x float> %fneg)
  store <4 x float> %call, ptr addrspace(1) %out, align 16
  ret void
}

declare <4 x float> @llvm.exp2.v4f32(<4 x float>)
