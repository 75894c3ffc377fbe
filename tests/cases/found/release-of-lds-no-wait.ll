; what: On gfx12, a release fence that is restricted to LDS waits for nothing.
; source: https://github.com/llvm/llvm-project/pull/159282
; found: campaign
; mcpu: gfx1200
; workgroup: 128
; seed: 21604
; strict: yes
; bad: 19
; good: 22
; pass: branch-folder
; symptom: missing-wait
; rule: access-in-flight-at-release
; evidence: No s_wait_dscnt stands between ds_store_b32 and the store of the flag. insertRelease returns early when global memory is not ordered.

target triple = "amdgcn-amd-amdhsa"

@tile5 = internal addrspace(3) global [128 x i32] undef, align 16
@flags6 = internal addrspace(1) global [2 x i64] zeroinitializer, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %and = and i32 %id, 63
  %cmp0 = icmp eq i32 %and, 0
  %p = getelementptr i32, ptr addrspace(3) @tile5, i32 %id
  store i32 zeroinitializer, ptr addrspace(3) %p, align 4
  br i1 %cmp0, label %bb0, label %bb6

bb0:
  %cmp1 = icmp eq i32 %id, 0
  br i1 %cmp1, label %bb1, label %bb2

bb1:
  fence syncscope("workgroup") acq_rel, !mmra !{!"amdgpu-as", !"local"}
  store atomic i64 1, ptr addrspace(1) @flags6 monotonic, align 8
  br label %bb5

bb2:
  br label %bb3

bb3:
  %ld0 = load atomic i64, ptr addrspace(1) @flags6 seq_cst, align 8
  %cmp2 = icmp ne i64 %ld0, 0
  br i1 %cmp2, label %bb4, label %bb3

bb4:
  %ld1 = load i32, ptr addrspace(3) @tile5, align 4
  store i32 %ld1, ptr addrspace(1) %out, align 4
  br label %bb5

bb5:
  br label %bb6

bb6:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
