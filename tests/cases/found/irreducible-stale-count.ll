; what: The cause of irreducible-stale-phi, on a count that leaves the cycles.
; source: no report found
; found: campaign
; mcpu: gfx1100
; flags: -O3
; workgroup: 1
; seed: 5282
; strict: yes
; bad: 22 triton:3.9.0
; good:
; pass: none
; symptom: wrong-output
; evidence: %phi5 must be 1. The store takes v0, which irr.guard copied from v1 before the add into v1.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i16 %argument237) {
entry:
  %trunc = trunc i16 %argument237 to i1
  br i1 %trunc, label %bb0, label %bb1

bb0:
  br label %bb3

bb1:
  %phi0 = phi i32 [ 0, %entry ], [ %phi3, %bb2 ]
  %phi1 = phi i1 [ false, %entry ], [ %phi4, %bb2 ]
  br label %bb2

bb2:
  %phi2 = phi i32 [ 0, %bb1 ], [ %phi5, %bb3 ]
  %phi3 = phi i32 [ %phi0, %bb1 ], [ %add1, %bb3 ]
  %phi4 = phi i1 [ %phi1, %bb1 ], [ %phi7, %bb3 ]
  %add0 = add i32 %phi2, 1
  %cmp0 = icmp ult i32 %add0, 1
  %xor = xor i1 %cmp0, true
  br i1 %xor, label %bb3, label %bb1

bb3:
  %phi5 = phi i32 [ 0, %bb0 ], [ %add0, %bb2 ]
  %phi6 = phi i32 [ 0, %bb0 ], [ %phi3, %bb2 ]
  %phi7 = phi i1 [ false, %bb0 ], [ %phi4, %bb2 ]
  %add1 = add i32 %phi6, 1
  %cmp1 = icmp ult i32 %add1, 2
  %and = and i1 %cmp1, %phi7
  br i1 %and, label %bb2, label %bb4

bb4:
  store i32 %phi5, ptr addrspace(1) %out, align 4
  ret void
}
