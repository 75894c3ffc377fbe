; what: An unsigned bit-field extract at offset 0 is dropped when its source has many sign bits, also if they are ones.
; source: https://github.com/llvm/llvm-project/pull/216310
; mcpu: gfx90a
; flags:
; workgroup: 64
; bad: 19 22
; good:
; symptom: wrong-output
; evidence: A negative byte is stored as 0xffffffxx, not 0x0000ffxx. Only 19 and 22 were tried.

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i8, ptr addrspace(1) %in, i32 %id
  %byte = load i8, ptr addrspace(1) %p
  %signed = sext i8 %byte to i32
  %field = call i32 @llvm.amdgcn.ubfe.i32(i32 %signed, i32 0, i32 16)
  %o = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %field, ptr addrspace(1) %o
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.ubfe.i32(i32, i32, i32)
