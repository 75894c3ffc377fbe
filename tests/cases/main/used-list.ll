; mcpu: gfx90a
; workgroup: 1

target triple = "amdgcn-amd-amdhsa"

@lds2 = internal addrspace(3) global [256 x i32] undef, align 16
@var8 = internal addrspace(3) global [5 x i64] undef, align 8
@var13 = internal addrspace(3) global [5 x i64] undef, align 2
@llvm.used = appending global [2 x ptr] [ptr addrspacecast (ptr addrspace(3) @lds2 to ptr), ptr addrspacecast (ptr addrspace(3) @var13 to ptr)], section "llvm.metadata"

define amdgpu_kernel void @k1() {
entry:
  store i32 0, ptr addrspace(3) @var8, align 8
  ret void
}
