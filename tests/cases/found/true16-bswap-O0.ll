; what: At -O0 with true16, the 32-bit operand of a 64-bit bswap is copied with v_mov_b16, so its high half is lost.
; source: no report found
; mcpu: gfx1200
; flags: -O0
; workgroup: 1
; seed: 4535
; strict: yes
; bad: triton:3.9.0
; good: 22
; pass: none
; symptom: wrong-output

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %ld = load i32, ptr addrspace(1) %in, align 8
  %sext0 = sext i32 %ld to i64
  %sext1 = sext i32 %id to i64
  %add = add i64 %sext0, %sext1
  %call = call i64 @llvm.bswap.i64(i64 %add)
  store i64 %call, ptr addrspace(1) %out, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i64 @llvm.bswap.i64(i64)
