; what: A phi of two 9-bit integers is widened to three and cast to i32, and the verifier aborts.
; source: https://github.com/llvm/llvm-project/issues/196582
; found: campaign
; mcpu: gfx900
; workgroup: 1
; seed: 10076
; strict: yes
; bad: 19 22
; good:
; pass: amdgpu-late-codegenprepare
; symptom: crash
; rule: Broken function found, compilation aborted!
; evidence: The verifier says "Invalid bitcast" of `bitcast <3 x i9> %1 to i32`.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, <2 x i16> %argument167) {
entry:
  br label %bb0

bb0:
  %phi0 = phi i32 [ 0, %entry ], [ %add, %bb1 ]
  %phi1 = phi <2 x i9> [ zeroinitializer, %entry ], [ %xor, %bb1 ]
  %trunc = trunc <2 x i16> %argument167 to <2 x i9>
  %xor = xor <2 x i9> %phi1, %trunc
  %and = and i32 %phi0, 3
  switch i32 %and, label %bb1 [
    i32 1, label %bb2
  ]

bb1:
  %add = add i32 %phi0, 1
  br label %bb0

bb2:
  %sext = sext <2 x i9> %xor to <2 x i16>
  store <2 x i16> %sext, ptr addrspace(1) %out, align 8
  ret void
}
