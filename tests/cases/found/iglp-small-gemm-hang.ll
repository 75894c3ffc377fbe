; what: With llvm.amdgcn.iglp.opt(1) in a region that has no MFMA, the scheduler runs out of memory.
; source: https://github.com/llvm/llvm-project/pull/135090
; found: campaign
; mcpu: gfx1100
; workgroup: 1
; seed: 19410
; strict: yes
; bad: 19
; good: 22
; pass: machine-scheduler
; symptom: hang
; evidence: llc takes more than 2 GiB in the machine scheduler, on one store and the hint.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) align 16 %in, ptr addrspace(1) %work) "amdgpu-flat-work-group-size"="1,64" {
entry:
  store <4 x i32> zeroinitializer, ptr addrspace(1) %work, align 4
  call void @llvm.amdgcn.iglp.opt(i32 1)
  ret void
}

declare void @llvm.amdgcn.iglp.opt(i32)
