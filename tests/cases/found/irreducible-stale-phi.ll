; what: A value that leaves nested irreducible cycles is taken from the guard of the outer one, before it is set.
; source: no report found
; found: campaign
; mcpu: gfx90a
; workgroup: 1
; seed: 25669
; strict: yes
; bad: 22
; good: 19
; pass: none
; symptom: wrong-output
; evidence: %phi8 must be the argument. The store takes s10, which irr.guard copied from s14 before the s_load_dword into s14.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %argument13) {
entry:
  br label %bb0

bb0:
  %phi0 = phi i32 [ 0, %entry ], [ %phi3, %bb1 ]
  %phi1 = phi i32 [ 0, %entry ], [ %phi4, %bb1 ]
  %cmp0 = icmp ne i32 %phi0, 0
  br i1 %cmp0, label %bb3, label %bb1

bb1:
  %phi2 = phi i32 [ 0, %bb0 ], [ %phi5, %bb2 ]
  %phi3 = phi i32 [ %phi0, %bb0 ], [ %phi6, %bb2 ]
  %phi4 = phi i32 [ %phi1, %bb0 ], [ %xor, %bb2 ]
  br i1 true, label %bb2, label %bb0

bb2:
  %phi5 = phi i32 [ %phi2, %bb1 ], [ 0, %bb3 ]
  %phi6 = phi i32 [ %phi3, %bb1 ], [ %add, %bb3 ]
  %phi7 = phi i32 [ %phi4, %bb1 ], [ %phi10, %bb3 ]
  %xor = xor i32 %phi7, %phi6
  %cmp1 = icmp ult i32 %phi5, 4
  br i1 %cmp1, label %bb3, label %bb1

bb3:
  %phi8 = phi i32 [ 0, %bb0 ], [ %argument13, %bb2 ]
  %phi9 = phi i32 [ %phi0, %bb0 ], [ %phi6, %bb2 ]
  %phi10 = phi i32 [ %phi1, %bb0 ], [ %xor, %bb2 ]
  %add = add i32 %phi9, 1
  %and = and i32 %phi10, 3
  %cmp2 = icmp ult i32 %add, 1
  %select = select i1 %cmp2, i32 %and, i32 0
  switch i32 %select, label %bb4 [
    i32 2, label %bb2
  ]

bb4:
  store i32 %phi8, ptr addrspace(1) %out, align 16
  ret void
}
