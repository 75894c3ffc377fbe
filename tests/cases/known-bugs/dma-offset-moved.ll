; what: Loads into LDS are given a shared base and an immediate offset, but the immediate also moves the LDS address. (The report is about the gfx1250 async form; this is the same pass on gfx90a.)
; source: https://github.com/llvm/llvm-project/pull/176816
; mcpu: gfx90a
; flags:
; workgroup: 64
; bad: 19 20
; good: 15 18 21 22
; symptom: bad-access
; rule: unwritten-bytes
; evidence: With m0 = 0x100 the second load is global_load_dword v[0:1], off offset:-256 lds, so it fills row 0 and row 1 is never written. The result must be in[t + 64] - in[t + 128].

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [256 x i32] undef, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %pin = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %tid
  %pout = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %tid
  %g0 = getelementptr inbounds i32, ptr addrspace(1) %pin, i32 0
  %d0 = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 0
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g0, ptr addrspace(3) %d0, i32 4, i32 0, i32 0)
  %g1 = getelementptr inbounds i32, ptr addrspace(1) %pin, i32 64
  %d1 = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 64
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g1, ptr addrspace(3) %d1, i32 4, i32 0, i32 0)
  %g2 = getelementptr inbounds i32, ptr addrspace(1) %pin, i32 128
  %d2 = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 128
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g2, ptr addrspace(3) %d2, i32 4, i32 0, i32 0)
  %g3 = getelementptr inbounds i32, ptr addrspace(1) %pin, i32 192
  %d3 = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 192
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %g3, ptr addrspace(3) %d3, i32 4, i32 0, i32 0)
  %la = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %tid
  %lb = getelementptr inbounds i32, ptr addrspace(3) %la, i32 64
  %lc = getelementptr inbounds i32, ptr addrspace(3) %la, i32 128
  %a = load i32, ptr addrspace(3) %lb, align 4
  %b = load i32, ptr addrspace(3) %lc, align 4
  %r = sub i32 %a, %b
  store i32 %r, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
