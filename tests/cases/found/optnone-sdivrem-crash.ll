; what: Without optimization, a quotient and a remainder of 16-bit vectors become an sdivrem that cannot be selected.
; source: no report found
; found: campaign
; mcpu: gfx1100
; workgroup: 1
; seed: 35723
; strict: yes
; bad: 19 22
; good:
; pass: none
; symptom: crash
; rule: Cannot select: sdivrem
; evidence: llc stops with "Cannot select: i16,i16 = sdivrem".

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, <2 x i16> %argument85) noinline optnone {
entry:
  %or0 = or <2 x i16> %argument85, <i16 1, i16 1>
  %cmp0 = icmp eq <2 x i16> %argument85, <i16 -32768, i16 -32768>
  %cmp1 = icmp eq <2 x i16> %or0, <i16 -1, i16 -1>
  %and0 = and <2 x i1> %cmp0, %cmp1
  %select0 = select <2 x i1> %and0, <2 x i16> <i16 -2, i16 -2>, <2 x i16> %or0
  %sdiv = sdiv <2 x i16> %argument85, %select0
  %or1 = or <2 x i16> %argument85, <i16 1, i16 1>
  %cmp2 = icmp eq <2 x i16> %argument85, <i16 -32768, i16 -32768>
  %cmp3 = icmp eq <2 x i16> %or1, <i16 -1, i16 -1>
  %and1 = and <2 x i1> %cmp2, %cmp3
  %select1 = select <2 x i1> %and1, <2 x i16> <i16 -2, i16 -2>, <2 x i16> %or1
  %srem = srem <2 x i16> %argument85, %select1
  %xor = xor <2 x i16> %sdiv, %srem
  store <2 x i16> %xor, ptr addrspace(1) %out, align 16
  ret void
}
