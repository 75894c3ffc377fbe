; what: An or with -1 is folded to its other operand, and not to -1.
; source: https://github.com/llvm/llvm-project/pull/189655
; found: campaign
; mcpu: gfx900
; flags: -global-isel
; workgroup: 1
; seed: 33999
; strict: yes
; bad: 19 21 22
; good:
; pass: si-fold-operands
; symptom: wrong-output
; evidence: v_mov_b32 v0, v0 stands where the low half should become all ones.

target triple = "amdgcn-amd-amdhsa"

@lds1 = addrspace(3) global [638 x i64] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %p0 = getelementptr i64, ptr addrspace(3) @lds1, i32 510
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) align 8 %p0, ptr addrspace(1) align 16 %in, i32 8, i1 false)
  %p1 = getelementptr i64, ptr addrspace(3) @lds1, i32 510
  %ld = load i64, ptr addrspace(3) %p1, align 8
  %or = or i64 %ld, -17592186044417
  store i64 %or, ptr addrspace(1) %out, align 8
  ret void
}

declare void @llvm.memcpy.p3.p1.i32(ptr addrspace(3), ptr addrspace(1), i32, i1)
