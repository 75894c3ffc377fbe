; what: A 64-bit wave sum of a uniform value uses s_mul_hi_u32, which gfx8 lacks.
; source: https://github.com/llvm/llvm-project/pull/208071
; mcpu: gfx803
; workgroup: 64
; bad: 22
; good:
; pass: none
; symptom: bad-access
; rule: illegal-opcode

target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i64 %x) {
  %sum = call i64 @llvm.amdgcn.wave.reduce.add.i64(i64 %x, i32 0)
  store i64 %sum, ptr addrspace(1) %out, align 8
  ret void
}
declare i64 @llvm.amdgcn.wave.reduce.add.i64(i64, i32)
