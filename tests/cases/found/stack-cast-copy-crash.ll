; what: A flat cast of a stack address that two blocks use makes machine copy propagation crash.
; source: https://github.com/llvm/llvm-project/pull/212440
; found: campaign
; mcpu: gfx950
; flags: -O3
; workgroup: 1
; seed: 2953
; strict: yes
; bad: 21 22
; good:
; pass: machine-cp
; symptom: crash
; rule: SIGSEGV in 'Machine Copy Propagation Pass'
; evidence: llc dies of SIGSEGV in that pass.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %p0 = alloca [80 x i64], align 8, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p1 = getelementptr i64, ptr addrspace(5) %p0, i32 74
  store i32 0, ptr addrspace(5) %p1, align 8
  %cmp = icmp eq i32 %id, 0
  br i1 %cmp, label %bb0, label %bb1

bb0:
  %p2 = getelementptr i64, ptr addrspace(5) %p0, i32 74
  %p3 = addrspacecast ptr addrspace(5) %p2 to ptr
  %ld = load i32, ptr %p3, align 8
  store i32 %ld, ptr addrspace(1) %out, align 16
  br label %bb1

bb1:
  %p4 = getelementptr i64, ptr addrspace(5) %p0, i32 74
  %p5 = addrspacecast ptr addrspace(5) %p4 to ptr
  store float 0.000000e+00, ptr %p5, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
