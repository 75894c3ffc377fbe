; what: An fptrunc to an odd vector of halves is folded into a truncating store that cannot be selected.
; source: no report found
; found: campaign
; mcpu: gfx1100
; flags: -O3
; workgroup: 1
; seed: 42014
; strict: yes
; bad: 22 triton:3.9.0 iree:3.14.0
; good: 19
; pass: amdgpu-isel
; symptom: crash
; rule: Cannot select: store
; evidence: The store of <7 x half> is left as a truncating store of <7 x float>.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load <7 x i16>, ptr addrspace(1) %in, align 16
  %and = and <7 x i16> %ld, <i16 -24608, i16 -24608, i16 -24608, i16 -24608, i16 -24608, i16 -24608, i16 -24608>
  %bitcast = bitcast <7 x i16> %and to <7 x half>
  %fpext = fpext <7 x half> %bitcast to <7 x float>
  %fadd = fadd <7 x float> %fpext, %fpext
  %fptrunc = fptrunc <7 x float> %fadd to <7 x half>
  store <7 x half> %fptrunc, ptr addrspace(1) %out, align 4
  ret void
}
