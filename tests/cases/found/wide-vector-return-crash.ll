; what: The cause of odd-vector-return-crash, on 65-bit integers, where a build without assertions stops too.
; source: https://github.com/llvm/llvm-project/issues/197482
; found: a mutant
; mcpu: gfx1200
; workgroup: 1
; seed: 1169
; strict: yes
; bad: 19 22 triton:3.9.0 iree:3.14.0
; good:
; pass: none
; symptom: crash
; rule: Do not know how to expand this operator's operand!
; evidence: llc stops with "do not know how to expand this operator's operand!".

define <2 x i65> @v2i65_func_void() {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %zext = zext i32 %id to i65
  %vec = insertelement <2 x i65> <i65 0, i65 0>, i65 %zext, i32 0
  %xor = xor <2 x i65> <i65 3, i65 2>, %vec
  ret <2 x i65> %xor
}

define amdgpu_kernel void @seed.kernel() {
entry:
  %call = call <2 x i65> @v2i65_func_void()
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
