; what: The sine or cosine of a bfloat becomes an instruction that the chip lacks, and llc crashes.
; source: no report found
; found: campaign
; mcpu: gfx90a
; flags: -O3
; workgroup: 1
; seed: 64311
; strict: yes
; bad: triton:3.9.0 iree:3.14.0
; good: 19 22
; pass: none
; symptom: crash
; rule: Cannot select: AMDGPUISD::SIN_HW
; evidence: SIN_HW is made for bf16, which only gfx1250 can select.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load <4 x bfloat>, ptr addrspace(1) %in, align 16
  %call = call <4 x bfloat> @llvm.sin.v4bf16(<4 x bfloat> %ld)
  %fcmp = fcmp uno <4 x bfloat> %call, <bfloat 0xR0000, bfloat 0xR0000, bfloat 0xR0000, bfloat 0xR0000>
  %select = select <4 x i1> %fcmp, <4 x bfloat> <bfloat 0xR3FE0, bfloat 0xR3FE0, bfloat 0xR3FE0, bfloat 0xR3FE0>, <4 x bfloat> %call
  store <4 x bfloat> %select, ptr addrspace(1) %out, align 16
  ret void
}

declare <4 x bfloat> @llvm.sin.v4bf16(<4 x bfloat>)
