; ldsfarm-reproducer: 1
; signature: wrong code in lowering, with byte permute
; kind: wrong-output
; pass: amdgpu-isel
; symptom: byte 1 of %out is 0x78 and should be 0xff (input 0); work-item 0 stored it with `global_store_dword v1, v0, s[0:1]` (line 19)
; compiler: LLVM 22.1.2
; mcpu: gfx90a
; flags:
; workgroup: 1
; strict: yes

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %ld0 = load i32, ptr addrspace(1) %p
  %ld1 = load i32, ptr addrspace(1) %in
  %ashr = ashr i32 %ld0, 24
  %shl = shl i32 %ld1, 8
  %or = or i32 %ashr, %shl
  store i32 %or, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
