; what: A vector of integers of fewer than 8 bits that crosses a block fails an assertion in selection.
; source: no report found
; found: campaign
; mcpu: gfx90a
; flags: -O3
; workgroup: 1
; seed: 20116
; strict: yes
; bad: triton:3.9.0
; good: 19 22
; pass: none
; symptom: crash
; rule: SelectionDAG.cpp: getNode: Assertion `N1.getValueType().bitsGT(VT) && "Invalid truncate node, src < dst!"' failed
; evidence: A <2 x i2> is copied out of its registers with a truncation that does not narrow.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld0 = load i32, ptr addrspace(1) %in, align 4
  %ld1 = load <2 x i8>, ptr addrspace(1) %in, align 16
  %trunc = trunc <2 x i8> %ld1 to <2 x i2>
  %cmp = icmp ne i32 %ld0, 0
  br i1 %cmp, label %bb0, label %bb1

bb0:
  br label %bb1

bb1:
  %phi = phi <2 x i2> [ zeroinitializer, %bb0 ], [ %trunc, %entry ]
  %sext = sext <2 x i2> %phi to <2 x i8>
  store <2 x i8> %sext, ptr addrspace(1) %out, align 16
  ret void
}
