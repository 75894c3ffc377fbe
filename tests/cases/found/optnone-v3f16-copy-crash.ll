; what: Without optimization, a division of vectors of three halves and a select leave a copy that cannot be expanded.
; source: https://github.com/llvm/llvm-project/pull/215245
; found: campaign
; mcpu: gfx90a
; flags: -O3
; workgroup: 1
; seed: 49786
; strict: yes
; bad: triton:3.9.0
; good: 19 22
; pass: none
; symptom: crash
; rule: SIInstrInfo.cpp: copyPhysReg: Assertion `AMDGPU::VGPR_32RegClass.contains(SrcReg) || AMDGPU::SReg_32RegClass.contains(SrcReg) || AMDGPU::AGPR_32RegClass.contains(SrcReg)' failed
; evidence: copyPhysReg asserts that the source of a copy to a 32-bit VGPR has 32 bits.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) noinline optnone {
entry:
  %ld = load <3 x half>, ptr addrspace(1) %in, align 2
  %fdiv = fdiv <3 x half> %ld, zeroinitializer
  %fcmp = fcmp uno <3 x half> %fdiv, <half 0xH0000, half 0xH0000, half 0xH0000>
  %select = select <3 x i1> %fcmp, <3 x half> <half 0xH3F00, half 0xH3F00, half 0xH3F00>, <3 x half> %fdiv
  store <3 x half> %select, ptr addrspace(1) %out, align 16
  ret void
}
