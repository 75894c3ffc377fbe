; what: A preloaded argument that is a packed struct at offset 10 is read from the word at offset 12.
; source: no report found
; found: campaign
; mcpu: gfx950
; flags: -O3
; workgroup: 1
; seed: 49868
; strict: yes
; bad: 22 triton:3.9.0 iree:3.14.0
; good:
; pass: none
; symptom: wrong-output
; evidence: The store takes s11 alone, where the pair of i16 is the high half of s10 and the low half of s11.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) inreg %out, i16 zeroext inreg %argument14, <{ <2 x i16> }> inreg %argument16) {
entry:
  %extractvalue = extractvalue <{ <2 x i16> }> %argument16, 0
  store <2 x i16> %extractvalue, ptr addrspace(1) %out, align 4
  ret void
}
