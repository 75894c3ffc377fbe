; what: A private array that is moved to LDS gets one unpadded slice per work-item, so only some slices have its alignment.
; source: no report found
; found: campaign
; mcpu: gfx803
; flags:
; workgroup: 64
; bad: 15 16 17 18 19 20 21 22
; good:
; pass: amdgpu-promote-alloca
; symptom: bad-access
; rule: misaligned
; evidence: The slices are 12 bytes apart and the store keeps `align 16`, so ds_write_b96 runs at 12 * id.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-flat-work-group-size"="64,64" {
  %slot = alloca {i32,i32,i16,i16}, align 16, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %pi = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %id
  %v = load <3 x i32>, ptr addrspace(1) %pi, align 16
  store <3 x i32> %v, ptr addrspace(5) %slot, align 16
  %x = extractelement <3 x i32> %v, i32 0
  %i = and i32 %x, 7
  %p = getelementptr inbounds i8, ptr addrspace(5) %slot, i32 %i
  %r = load i8, ptr addrspace(5) %p
  %q = getelementptr i8, ptr addrspace(1) %out, i32 %id
  store i8 %r, ptr addrspace(1) %q
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
