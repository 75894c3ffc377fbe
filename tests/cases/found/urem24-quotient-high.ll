; what: A remainder of 24-bit values is computed in floats, where the quotient can come out one too large, and only one too small is corrected.
; source: https://github.com/llvm/llvm-project/pull/201186
; mcpu: gfx942
; flags:
; workgroup: 64
; seed: 26839
; strict: yes
; bad: 22
; good:
; pass: amdgpu-codegenprepare
; symptom: wrong-output
; evidence: v_mul_f32 by the rounded-up reciprocal reaches the next integer, so the remainder is -1 where 2 is due.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, <2 x i32> %argument13) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mul = mul i32 %id, 32
  %zext = zext i32 %mul to i64
  %p = getelementptr i32, ptr addrspace(1) %out, i64 %zext
  %elt = extractelement <2 x i32> %argument13, i32 1
  %or = or i32 %id, 1
  %and = and i32 %elt, 16777215
  %urem = urem i32 %and, %or
  store i32 %urem, ptr addrspace(1) %p, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
