; what: An acquire invalidates L0 before L1, so L0 may fill again with stale bytes.
; source: https://github.com/llvm/llvm-project/pull/81450
; mcpu: gfx1100
; flags:
; workgroup: 64
; grid: 2
; bad: 15 16 17 18
; good: 19 20 21 22
; symptom: race
; rule: invalidations-swapped
; evidence: buffer_gl0_inv stands before buffer_gl1_inv. Since LLVM 19 it is the other way round, and a comment in SIMemoryLegalizer says why.

target triple = "amdgcn-amd-amdhsa"

@row = internal addrspace(1) global [64 x i32] zeroinitializer, align 4
@flag = internal addrspace(1) global i32 0, align 4

define amdgpu_kernel void @pass(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %cell = getelementptr inbounds i32, ptr addrspace(1) @row, i32 %item
  %sends = icmp eq i32 %group, 1
  br i1 %sends, label %send, label %wait

send:
  %from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %item
  %x = load i32, ptr addrspace(1) %from, align 4
  store i32 %x, ptr addrspace(1) %cell, align 4
  %count = atomicrmw add ptr addrspace(1) @flag, i32 1 syncscope("agent") release, align 4
  br label %done

wait:
  %seen = load atomic i32, ptr addrspace(1) @flag syncscope("agent") acquire, align 4
  %ready = icmp eq i32 %seen, 64
  br i1 %ready, label %receive, label %wait

receive:
  %y = load i32, ptr addrspace(1) %cell, align 4
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %item
  store i32 %y, ptr addrspace(1) %to, align 4
  br label %done

done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
