; what: With true16, GlobalISel copies the high half of a scalar register, which has no name, and the expansion of the copy crashes.
; source: https://github.com/llvm/llvm-project/pull/171653
; found: campaign
; mcpu: gfx1100
; flags: -global-isel
; workgroup: 1
; seed: 54424
; strict: yes
; bad: 21 22
; good: 19
; pass: amdgpu-annotate-uniform
; symptom: crash
; rule: SIGSEGV in 'Post-RA pseudo instruction expansion pass' at llvm::TargetInstrInfo::lowerCopy
; evidence: llc dies in TargetInstrInfo::lowerCopy.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %in, <2 x i16> %argument11, <2 x i16> %argument12) {
entry:
  %elt = extractelement <2 x i16> %argument12, i32 1
  store i16 %elt, ptr addrspace(1) %in, align 1
  %bitcast = bitcast <2 x i16> %argument11 to i32
  %zext = zext i32 %bitcast to i64
  %p0 = getelementptr i32, ptr addrspace(1) %in, i64 %zext
  %p1 = getelementptr i32, ptr addrspace(1) %p0, i64 -3
  ret void
}
