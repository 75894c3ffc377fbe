; LLVM reads scratch at an odd address, which it forbids itself on gfx8.
; mcpu: gfx803
; flags: -disable-promote-alloca-to-vector -disable-promote-alloca-to-lds
; verdict: finding
; on: llvm:22
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %a = alloca [4 x i32], align 4, addrspace(5)
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %t
  %v = load <4 x i32>, ptr addrspace(1) %p
  store <4 x i32> %v, ptr addrspace(5) %a, align 4
  %i = and i32 %t, 7
  %at = getelementptr i8, ptr addrspace(5) %a, i32 %i
  %b = load <3 x i8>, ptr addrspace(5) %at, align 1
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store <3 x i8> %b, ptr addrspace(1) %q, align 4
  ret void
}
