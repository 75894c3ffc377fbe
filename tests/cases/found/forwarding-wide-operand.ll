; what: The two words of one 64-bit operand are written under different values of EXEC and read at once, with no wait. Mesa's ACO waits there; no manual says whether it must.
; source: no report found
; found: campaign
; mcpu: gfx1100
; flags: -mattr=+wavefrontsize64
; workgroup: 5x3x6
; seed: 52502
; strict: yes
; bad: 19 21 22
; good:
; pass: none
; symptom: hazard
; rule: partial-forwarding
; evidence: LLVM looks for the hazard only between two source operands.

target triple = "amdgcn-amd-amdhsa"

@flags3 = internal addrspace(1) global [2 x i32] zeroinitializer, align 16

define amdgpu_kernel void @k() {
entry:
  %id0 = call i32 @llvm.amdgcn.workitem.id.x()
  %id1 = call i32 @llvm.amdgcn.workitem.id.y()
  %mul0 = mul i32 %id1, 5
  %add0 = add i32 %mul0, %id0
  %id2 = call i32 @llvm.amdgcn.workitem.id.z()
  %mul1 = mul i32 %id2, 15
  %add1 = add i32 %mul1, %add0
  %lshr = lshr i32 %add1, 6
  %sub = sub i32 1, %lshr
  %cmp = icmp eq i32 %sub, 0
  br i1 %cmp, label %bb0, label %bb1

bb0:
  %p = getelementptr i32, ptr addrspace(1) @flags3, i32 %sub
  %atomicrmw = atomicrmw xchg ptr addrspace(1) %p, i32 1 syncscope("workgroup") seq_cst, align 4
  br label %bb4

bb1:
  br label %bb2

bb2:
  %cmpxchg = cmpxchg ptr addrspace(1) @flags3, i32 1, i32 1 syncscope("workgroup") monotonic monotonic, align 4
  %extractvalue = extractvalue { i32, i1 } %cmpxchg, 1
  br i1 %extractvalue, label %bb3, label %bb2

bb3:
  br label %bb4

bb4:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workitem.id.y()
declare i32 @llvm.amdgcn.workitem.id.z()
