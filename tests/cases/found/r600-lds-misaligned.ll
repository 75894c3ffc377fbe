; what: A misaligned LDS load is not split if it is volatile or a piece of a vector, although the target allows no misaligned dword.
; source: no report found
; mcpu: redwood
; flags:
; workgroup: 64
; bad: 15 16 17 18 19 20 21 22
; good:
; pass: none
; symptom: bad-access
; rule: misaligned
; evidence: One LDS_READ_RET at address 2 * id; without `volatile`, two LDS_USHORT_READ_RET. Rests on an unverified rule.

target triple = "r600--"

@lds = internal addrspace(3) global [64 x i64] undef, align 8

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  %pout = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %own = getelementptr i64, ptr addrspace(3) @lds, i32 %id
  %v = load <2 x i32>, ptr addrspace(1) %in, align 8
  store <2 x i32> %v, ptr addrspace(3) %own, align 8
  call void @llvm.r600.group.barrier()
  %p = getelementptr i16, ptr addrspace(3) @lds, i32 %id
  %r = load volatile i32, ptr addrspace(3) %p, align 2
  store i32 %r, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.r600.read.tidig.x()
declare void @llvm.r600.group.barrier()
