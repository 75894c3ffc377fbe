; This feature moves the workgroup ids, which the launch does not model.
; mcpu: gfx942
; flags: -mattr=+architected-sgprs
; grid: 1x2
; verdict: unsupported
; on: llvm:22
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.y()
define amdgpu_kernel void @k(ptr addrspace(1) inreg %out, i8 inreg %a, i16 inreg %b, i32 inreg %c, i64 %d) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %g = call i32 @llvm.amdgcn.workgroup.id.y()
  %g2 = shl i32 %g, 6
  %i = add i32 %t, %g2
  %a1 = zext i8 %a to i32
  %b1 = zext i16 %b to i32
  %d1 = trunc i64 %d to i32
  %s = add i32 %a1, %b1
  %s2 = mul i32 %s, %c
  %s3 = xor i32 %s2, %d1
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %s3, ptr addrspace(1) %q
  ret void
}
