; what: Two compares of one masked bit, with 0 and with 1, become a single s_bitcmp0, and the selects of both use its result.
; source: no report found
; found: campaign
; mcpu: gfx900
; workgroup: 1
; seed: 58688
; strict: yes
; bad: 22
; good: 19 21
; pass: peephole-opt
; symptom: wrong-output
; evidence: Both elements are selected under s_bitcmp0_b32, so they get the new value together or not at all.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, <2 x i16> %argument11) {
entry:
  %ld = load i32, ptr addrspace(1) %in, align 16
  %bitcast = bitcast <2 x i16> %argument11 to i32
  %and = and i32 %bitcast, 1
  %sext = sext i32 %ld to i64
  %vec = insertelement <2 x i64> <i64 13, i64 14>, i64 %sext, i32 %and
  store <2 x i64> %vec, ptr addrspace(1) %out, align 16
  ret void
}
