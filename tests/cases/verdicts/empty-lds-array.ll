; LLVM takes any LDS variable of size 0 for dynamic LDS, also a defined one.
; mcpu: gfx90a
; verdict: pass
; on: llvm:22
@rest = internal addrspace(3) global [0 x i32] poison, align 4
define i32 @through(i32 %i, i32 %v) noinline {
  %p = getelementptr i32, ptr addrspace(3) @rest, i32 %i
  store volatile i32 %v, ptr addrspace(3) %p
  %back = load volatile i32, ptr addrspace(3) %p
  ret i32 %back
}
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %v) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %back = call i32 @through(i32 %id, i32 %v)
  %o = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %back, ptr addrspace(1) %o
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
