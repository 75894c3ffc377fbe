; what: A 16-bit sub is widened with its nuw, though the high bits of its operands are undefined, so the zero extension behind it is dropped.
; source: https://github.com/llvm/llvm-project/issues/192675
; found: campaign
; mcpu: gfx950
; flags: -O3 -global-isel
; workgroup: 1
; seed: 63665
; strict: yes
; bad: triton:3.9.0
; good: 21 22
; pass: none
; symptom: bad-access
; rule: outside-buffer
; evidence: s_sub_i32 subtracts a remainder that still has the high half of the loaded word, and nothing masks it.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld0 = load i32, ptr addrspace(1) %in, align 4
  %trunc = trunc i32 %ld0 to i16
  %urem = urem i16 %trunc, 100
  %sub = sub nuw i16 100, %urem
  %zext = zext i16 %sub to i64
  %p = getelementptr i64, ptr addrspace(1) %in, i64 %zext
  %ld1 = load i32, ptr addrspace(1) %p, align 4
  store i32 %ld1, ptr addrspace(1) %out, align 4
  ret void
}
