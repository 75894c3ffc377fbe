; what: A returned vector of integers of an odd width fails an assertion when it is split into registers.
; source: https://github.com/llvm/llvm-project/issues/197482
; found: campaign
; mcpu: gfx803
; flags: -O3
; workgroup: 1
; seed: 15353
; strict: yes
; bad: triton:3.9.0
; good: 19 22
; pass: none
; symptom: crash
; rule: SelectionDAGBuilder.cpp: getCopyToPartsVector: Assertion `Val.getValueType() == BuiltVectorTy && "Unexpected vector value type"' failed
; evidence: getCopyToPartsVector stops on a <2 x i40>.

target triple = "amdgcn-amd-amdhsa"

define internal fastcc <2 x i40> @compute2() {
entry:
  ret <2 x i40> zeroinitializer
}

define amdgpu_kernel void @k() {
entry:
  %call = call fastcc <2 x i40> @compute2()
  ret void
}
