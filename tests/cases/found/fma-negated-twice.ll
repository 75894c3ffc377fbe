; what: A fast-math sum with a constant is negated for one of its users, and gets the constant a second time.
; source: no report found
; found: a mutant, then written anew
; mcpu: gfx942
; flags: -O3
; strict: yes
; bad: 19 21 22
; good:
; pass: amdgpu-isel
; symptom: wrong-output
; evidence: v_fma_f32 adds -1.0, and v_add_f32 adds -1.0 to that again.

define amdgpu_kernel void @k(ptr addrspace(1) %out, float %x, float %y) {
entry:
  %fmul0 = fmul contract float %y, 8.000000e+00
  %fmul1 = fmul contract float %x, 0.000000e+00
  %fadd0 = fadd reassoc nsz contract float %fmul0, %y
  %fadd1 = fadd nsz contract float %fadd0, %fmul1
  %fsub = fsub reassoc nsz contract float 1.000000e+00, %fadd1
  %fdiv = fdiv afn float 1.000000e+00, %fsub
  %fmul2 = fmul float %fdiv, -1.000000e+00
  %call = call float @llvm.maxnum.f32(float %fdiv, float %fmul2)
  %fadd2 = fadd float %fmul2, %call
  store float %fadd2, ptr addrspace(1) %out
  ret void
}
