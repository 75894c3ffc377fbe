; what: A fold of vector float arithmetic makes an integer constant of float type, and llc crashes.
; source: no report found
; found: campaign
; mcpu: gfx803
; workgroup: 1
; seed: 20718
; strict: yes
; bad: 22 iree:3.14.0
; good: 19
; pass: amdgpu-isel
; symptom: crash
; rule: Cannot select: Constant
; evidence: Selection meets f32 = Constant<-1>.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load <6 x half>, ptr addrspace(1) %in, align 16
  %fpext = fpext <6 x half> %ld to <6 x float>
  %call0 = call <6 x float> @llvm.fma.v6f32(<6 x float> %fpext, <6 x float> zeroinitializer, <6 x float> zeroinitializer)
  %call1 = call <6 x float> @llvm.fma.v6f32(<6 x float> %call0, <6 x float> %fpext, <6 x float> <float 6.553600e+04, float 6.553600e+04, float 6.553600e+04, float 6.553600e+04, float 6.553600e+04, float 6.553600e+04>)
  %fcmp = fcmp uno <6 x float> %call1, <float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00, float 0.000000e+00>
  %select = select <6 x i1> %fcmp, <6 x float> <float 1.750000e+00, float 1.750000e+00, float 1.750000e+00, float 1.750000e+00, float 1.750000e+00, float 1.750000e+00>, <6 x float> %call1
  store <6 x float> %select, ptr addrspace(1) %out, align 16
  ret void
}

declare <6 x float> @llvm.fma.v6f32(<6 x float>, <6 x float>, <6 x float>)
