; mcpu: gfx942
; workgroup: 256
define amdgpu_kernel void @k(ptr addrspace(1) %x, ptr addrspace(1) %out) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr float, ptr addrspace(1) %x, i32 %id
  %v = load float, ptr addrspace(1) %p
  %w = fmul float %v, 5.000000e-01
  %r = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %w, ptr addrspace(1) %r
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
attributes #0 = { denormal_fpenv(float: preservesign) }
