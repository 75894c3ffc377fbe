; what: Six loaded halves that give a copysign its signs become an extending load that cannot be legalized, and every result is negative.
; source: no report found
; found: campaign
; mcpu: gfx803
; workgroup: 1
; seed: 56420
; strict: yes
; bad: 22 iree:3.14.0
; good: 19
; pass: none
; symptom: wrong-output
; evidence: All six results are the constant 0x80000000 (v_bfrev_b32 v0, 1), and the halves are never loaded. With assertions, LegalizeLoadOps stops at "Unsupported extload!".

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load <6 x half>, ptr addrspace(1) %in, align 4
  %fpext = fpext <6 x half> %ld to <6 x float>
  %call = call <6 x float> @llvm.copysign.v6f32(<6 x float> zeroinitializer, <6 x float> %fpext)
  store <6 x float> %call, ptr addrspace(1) %out, align 4
  ret void
}

declare <6 x float> @llvm.copysign.v6f32(<6 x float>, <6 x float>)
