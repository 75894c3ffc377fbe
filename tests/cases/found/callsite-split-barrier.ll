; what: Call-site splitting copies the instructions in front of a call into both arms of a divergent branch, also a barrier.
; source: no report found
; found: campaign
; mcpu: gfx90a
; flags: -opt-O3
; workgroup: 128
; bad: 17 18 19 20 21 22
; good: 15 16
; pass: callsite-splitting
; symptom: race
; rule: read-write-race
; evidence: Each arm has an s_barrier, so wave 0 runs two and wave 1 runs one and reads @word too early. canSplitCallSite asks only whether the call itself is convergent.

target triple = "amdgcn-amd-amdhsa"

@word = addrspace(3) global i32 undef, align 4

define internal i32 @get(i32 %id) {
  %x = load i32, ptr addrspace(3) @word
  ret i32 %x
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %id, 0
  br i1 %first, label %write, label %join
write:
  store i32 7, ptr addrspace(3) @word
  br label %join
join:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %x = call i32 @get(i32 %id)
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %x, ptr addrspace(1) %q
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
