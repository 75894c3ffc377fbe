; mcpu: gfx1200
; workgroup: 1

target triple = "amdgcn-amd-amdhsa"

@var5 = internal unnamed_addr addrspace(3) global [5 x i16] undef, align 2
@var6 = internal unnamed_addr addrspace(3) global [5 x i16] undef, align 2

define amdgpu_kernel void @k() {
entry:
  store i32 0, ptr addrspace(3) @var5, align 2
  store i16 -18444, ptr addrspace(3) @var6, align 2
  ret void
}
