; what: A workgroup release fence does not wait for a load straight into LDS, so another wave can read the row before it arrives.
; source: https://github.com/llvm/llvm-project/pull/150887
; mcpu: gfx90a
; flags:
; workgroup: 128
; bad: 16 17 18 19 20 21
; good: 15 22
; symptom: missing-wait
; rule: load-to-lds-in-flight-at-barrier
; evidence: global_load_dword ... lds is followed by only s_waitcnt lgkmcnt(0) before s_barrier; vmcnt(0) comes after it. Work-item t must store in[t ^ 127].

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [128 x i32] undef, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %pin = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %tid
  %pout = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %tid
  %w0 = and i32 %tid, 64
  %w = call i32 @llvm.amdgcn.readfirstlane(i32 %w0)
  %row = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %w
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %pin, ptr addrspace(3) %row, i32 4, i32 0, i32 0)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %j = xor i32 %tid, 127
  %other = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %j
  %r = load i32, ptr addrspace(3) %other, align 4
  store i32 %r, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)
declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.amdgcn.readfirstlane(i32)

attributes #0 = { "amdgpu-flat-work-group-size"="128,128" }
