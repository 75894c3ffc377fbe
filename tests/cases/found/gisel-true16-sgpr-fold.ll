; what: With true16, a copy of 16 bits out of the second register of an SGPR pair is folded to the first register.
; source: no report found
; found: campaign
; mcpu: gfx1100
; flags: -global-isel
; workgroup: 1
; seed: 11596
; strict: yes
; bad: 21 22
; good: 19
; pass: si-fold-operands
; symptom: wrong-output
; evidence: v_perm_b32 reads s2, which holds %argument9; %argument10 is in s3.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %argument9, i16 %argument10) {
entry:
  %call = call i16 @llvm.bswap.i16(i16 %argument10)
  %trunc = trunc i32 %argument9 to i16
  %sub = sub i16 %call, %trunc
  store i16 %sub, ptr addrspace(1) %out, align 8
  ret void
}

declare i16 @llvm.bswap.i16(i16)
