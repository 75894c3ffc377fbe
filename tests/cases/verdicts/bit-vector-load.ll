; LangRef leaves this load undefined unless a store of that type wrote the bytes.
; mcpu: gfx90a
; verdict: pass
; on: llvm:22
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %flags) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i8, ptr addrspace(1) %flags, i32 %id
  %bits = load <2 x i1>, ptr addrspace(1) %p
  %wide = zext <2 x i1> %bits to <2 x i32>
  %o = getelementptr <2 x i32>, ptr addrspace(1) %out, i32 %id
  store <2 x i32> %wide, ptr addrspace(1) %o
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
