; what: With true16, the high half of a scalar load is copied as a subregister that has no name, and the expansion of the copy crashes.
; source: https://github.com/llvm/llvm-project/pull/218371
; found: campaign
; mcpu: gfx1100
; workgroup: 1
; seed: 26532
; strict: yes
; bad: 22
; good: 19 21
; pass: amdgpu-isel
; symptom: crash
; rule: SIGSEGV in 'Post-RA pseudo instruction expansion pass' at llvm::TargetInstrInfo::lowerCopy
; evidence: llc dies in TargetInstrInfo::lowerCopy.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) %constants, i32 %argument11) {
entry:
  %p = addrspacecast ptr addrspace(4) %constants to ptr
  %ld = load <2 x i16>, ptr %p, align 4
  %elt = extractelement <2 x i16> %ld, i32 1
  %zext = zext i16 %elt to i32
  %cmp = icmp ult i32 %argument11, %zext
  br i1 %cmp, label %bb0, label %bb1

bb0:
  store i8 0, ptr addrspace(1) %out, align 4
  br label %bb1

bb1:
  ret void
}
