; what: Private arrays are moved to LDS beyond the 64 KiB that a group can address, and llc refuses the kernel.
; source: no report found
; found: campaign
; mcpu: gfx1200
; flags: -O3
; workgroup: 1
; seed: 54666
; strict: yes
; bad: 19 22 triton:3.9.0
; good: -disable-promote-alloca-to-lds
; pass: amdgpu-promote-alloca
; symptom: crash
; rule: promoted allocas take local memory past its limit
; evidence: The variables take 25,600 bytes, and the two arrays add 256 times 160. llc says "local memory (66560) exceeds limit (65536)".

target triple = "amdgcn-amd-amdhsa"

@tile8 = internal addrspace(3) global [5120 x i8] undef, align 16
@tile9 = internal addrspace(3) global [4096 x i8] undef, align 16
@tile10 = internal addrspace(3) global [4096 x i8] undef, align 16
@tile11 = internal addrspace(3) global [4096 x i8] undef, align 16
@tile12 = internal addrspace(3) global [2048 x i32] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %in) "amdgpu-flat-work-group-size"="1,256" "amdgpu-waves-per-eu"="2,2" {
entry:
  %p0 = alloca [80 x i8], align 16, addrspace(5)
  %p1 = alloca [80 x i8], align 16, addrspace(5)
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 16 %p0, ptr addrspace(1) align 16 %in, i32 80, i1 false)
  store i32 1073758208, ptr addrspace(3) @tile8, align 4
  store i32 1073758208, ptr addrspace(3) @tile9, align 16
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 16 %p1, ptr addrspace(1) align 16 %in, i32 80, i1 false)
  store i32 1073758208, ptr addrspace(3) @tile10, align 16
  store i32 1073758208, ptr addrspace(3) @tile11, align 16
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) align 16 @tile12, ptr addrspace(1) align 16 %in, i32 32, i1 false)
  ret void
}

declare void @llvm.memcpy.p5.p1.i32(ptr addrspace(5), ptr addrspace(1), i32, i1)
declare void @llvm.memcpy.p3.p1.i32(ptr addrspace(3), ptr addrspace(1), i32, i1)
