; what: A fetch scheduled after a branch's test splits the clause, and if-conversion then leaves the predicated instructions in none.
; source: no report found
; mcpu: cypress
; flags:
; workgroup: 1
; bad: 15 16 17 18 19 20 21 22
; good:
; pass: if-converter
; symptom: clause
; rule: outside-clause
; evidence: `AND_INT T0.W, T1.W, literal.x, Pred_sel_zero` stands in the control-flow list, right after a TEX.

target triple = "r600--"

@lds = addrspace(3) global i32 undef, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i16 %a, i8 %b) {
entry:
  %bits = and i16 %a, 48
  %clear = icmp eq i16 %bits, 0
  br i1 %clear, label %then, label %else

else:
  %low = trunc i16 %a to i8
  br label %join

then:
  store volatile i32 0, ptr addrspace(3) @lds, align 4
  br label %join

join:
  %phi = phi i8 [ %low, %else ], [ 1, %then ]
  %p = getelementptr i8, ptr addrspace(1) %out, i32 22
  store i8 %b, ptr addrspace(1) %p, align 2
  store i8 %phi, ptr addrspace(1) %out, align 8
  ret void
}
