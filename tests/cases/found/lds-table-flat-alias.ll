; what: A function's flat pointer to LDS comes from the table of LDS addresses, and alias analysis takes what is loaded from constant memory for global.
; source: no report found
; found: campaign
; mcpu: gfx942
; flags: -O3
; workgroup: 1
; seed: 49197
; strict: yes
; bad: triton:3.9.0 iree:3.14.0
; good: 19 22 -enable-amdgpu-aa=0
; pass: machine-scheduler
; symptom: wrong-output
; evidence: flat_load_dword is issued before the ds_write_b32 to the same bytes. The table holds `ptr addrspace(3)`, so the underlying object of the flat pointer is a load from constant memory.

target triple = "amdgcn-amd-amdhsa"

@dynamic1 = external addrspace(3) global [0 x i32], align 8

define internal i32 @function11(i32 %item, ptr addrspace(3) %pointer) {
entry:
  store i32 0, ptr addrspace(3) %pointer, align 4
  %p0 = getelementptr i32, ptr addrspace(3) @dynamic1, i32 %item
  %p1 = getelementptr i32, ptr addrspace(3) %p0, i32 64
  %p2 = addrspacecast ptr addrspace(3) %p1 to ptr
  %ld = load <2 x i16>, ptr %p2, align 4
  %bitcast = bitcast <2 x i16> %ld to i32
  ret i32 %bitcast
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %p0 = getelementptr i32, ptr addrspace(3) @dynamic1, i32 64
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) align 4 %p0, ptr addrspace(1) align 16 %in, i32 4, i1 false)
  %p1 = getelementptr i32, ptr addrspace(3) @dynamic1, i32 64
  %call = call i32 @function11(i32 0, ptr addrspace(3) %p1)
  store i32 %call, ptr addrspace(1) %out, align 4
  ret void
}

declare void @llvm.memcpy.p3.p1.i32(ptr addrspace(3), ptr addrspace(1), i32, i1)
