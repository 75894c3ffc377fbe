; ldsfarm-reproducer: 1
; signature: wrong code in machine-sink, with barrier
; kind: race
; rule: read-write-race
; pass: machine-sink
; symptom: `ds_load_b32 v1, v0` (line 22) in work-item 0 reads byte 0 of LDS, which `ds_store_b32 v0, v0` (line 23) in work-item 32 stores with no barrier between
; compiler: LLVM 22.1.0
; mcpu: gfx1100
; flags:
; workgroup: 64
; seed: 28634
; strict: yes

target triple = "amdgcn-amd-amdhsa"

@lds1 = internal unnamed_addr addrspace(3) global [768 x i16] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld0 = load i32, ptr addrspace(1) %in, align 4
  store i32 0, ptr addrspace(3) @lds1, align 2
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp = icmp ne i32 %ld0, 0
  %ld1 = load i32, ptr addrspace(3) @lds1, align 1
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %cmp, label %bb0, label %bb1

bb0:
  store i32 0, ptr addrspace(3) @lds1, align 1
  store i32 %ld1, ptr addrspace(1) %out, align 4
  br label %bb1

bb1:
  ret void
}

declare void @llvm.amdgcn.s.barrier()
