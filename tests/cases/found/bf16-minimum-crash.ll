; what: A minimum of bfloats without NaNs becomes an fminnum_ieee that cannot be selected.
; source: no report found
; found: campaign
; mcpu: gfx90a
; workgroup: 1
; seed: 61445
; strict: yes
; bad: 22
; good: 19
; pass: amdgpu-isel
; symptom: crash
; rule: Cannot select: fminnum_ieee
; evidence: llc stops with "Cannot select: bf16 = fminnum_ieee".

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load <4 x i32>, ptr addrspace(1) %in, align 8
  %uitofp = uitofp <4 x i32> %ld to <4 x bfloat>
  %call = call nnan <4 x bfloat> @llvm.minimum.v4bf16(<4 x bfloat> %uitofp, <4 x bfloat> zeroinitializer)
  store <4 x bfloat> %call, ptr addrspace(1) %out, align 8
  ret void
}

declare <4 x bfloat> @llvm.minimum.v4bf16(<4 x bfloat>, <4 x bfloat>)
