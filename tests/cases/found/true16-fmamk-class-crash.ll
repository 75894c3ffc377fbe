; what: With true16, folding a constant into v_fmamk_f16 leaves an operand of the wrong register class.
; source: no report found
; found: campaign
; mcpu: gfx1151
; flags: -verify-machineinstrs
; workgroup: 1
; seed: 17929
; strict: yes
; bad: triton:3.9.0 iree:3.14.0
; good: 19 22
; pass: peephole-opt
; symptom: crash
; rule: Bad machine code: Illegal virtual register for instruction (After Peephole Optimizations)
; evidence: The machine verifier stops after the peephole optimizer. Without it the code is right.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, half %argument103) {
entry:
  %fcmp = fcmp uno half %argument103, 0xH0000
  %select = select i1 %fcmp, half 0xH3F00, half %argument103
  %call = call half @llvm.fma.f16(half %argument103, half 0xH4080, half %select)
  store half %call, ptr addrspace(1) %out, align 2
  ret void
}

declare half @llvm.fma.f16(half, half, half)
