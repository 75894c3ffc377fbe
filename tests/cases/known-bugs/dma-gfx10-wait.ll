; what: On gfx10 a buffer load into LDS is counted as a store, so the LDS read of its bytes does not wait.
; source: https://github.com/llvm/llvm-project/pull/75245
; mcpu: gfx1030
; flags:
; workgroup: 32
; bad: 16 17
; good: 15 18 19 20 21 22
; symptom: missing-wait
; rule: lds-before-load
; evidence: ds_read_b32 follows buffer_load_dword ... lds with no s_waitcnt vmcnt(0). Work-item t must store in[t].

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [32 x i32] undef, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %pin = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %tid
  %pout = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %tid
  %base = ptrtoint ptr addrspace(1) %in to i64
  %b2 = bitcast i64 %base to <2 x i32>
  %rsrc = shufflevector <2 x i32> %b2, <2 x i32> <i32 65536, i32 822243328>, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %off = shl i32 %tid, 2
  call void @llvm.amdgcn.raw.buffer.load.lds(<4 x i32> %rsrc, ptr addrspace(3) @tile, i32 4, i32 %off, i32 0, i32 0, i32 0)
  %mine = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %tid
  %r = load i32, ptr addrspace(3) %mine, align 4
  store i32 %r, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.raw.buffer.load.lds(<4 x i32>, ptr addrspace(3), i32, i32, i32, i32, i32)

attributes #0 = { "amdgpu-flat-work-group-size"="32,32" }
