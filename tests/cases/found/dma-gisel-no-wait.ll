; what: With GlobalISel, an LDS read does not wait for a buffer load into the same variable.
; source: no report found
; mcpu: gfx950
; flags: -global-isel
; workgroup: 1
; bad: 21 22
; good: 20
; pass: none
; symptom: missing-wait
; rule: lds-before-load
; evidence: ds_read_b32 follows buffer_load_dwordx3 ... lds with no s_waitcnt vmcnt(0).

target triple = "amdgcn-amd-amdhsa"

@lds1 = internal addrspace(3) global [1536 x i32] undef, align 4
@tile2 = internal addrspace(3) global [512 x i32] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  store i32 0, ptr addrspace(3) @lds1, align 4
  call void @llvm.amdgcn.struct.buffer.load.lds(<4 x i32> zeroinitializer, ptr addrspace(3) @tile2, i32 12, i32 0, i32 0, i32 0, i32 0, i32 1)
  %ld = load i32, ptr addrspace(3) @tile2, align 16
  store i32 %ld, ptr addrspace(1) %out, align 4
  ret void
}

declare void @llvm.amdgcn.struct.buffer.load.lds(<4 x i32>, ptr addrspace(3), i32, i32, i32, i32, i32, i32)
