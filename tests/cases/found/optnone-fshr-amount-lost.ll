; what: Without optimization, the constant amount of a funnel shift is never put into the register that v_alignbit_b32 reads.
; source: no report found
; found: campaign
; mcpu: gfx1151
; workgroup: 1
; seed: 29983
; strict: yes
; bad: iree:3.14.0
; good: 19 22
; pass: none
; symptom: wrong-output
; evidence: s_mov_b32 s2, 0 makes the constant, and v_alignbit_b32 takes its amount from s3, which still holds half of an address.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) noinline optnone {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %ld = load i32, ptr addrspace(1) %p, align 16
  %call = call i32 @llvm.fshr.i32(i32 0, i32 %ld, i32 0)
  store i32 %call, ptr addrspace(1) %out, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.fshr.i32(i32, i32, i32)
