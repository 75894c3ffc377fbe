; what: The atomic optimizer computes the old value from the operand without freezing it, so a poison operand makes the result poison.
; source: no report found
; found: a mutant
; mcpu: gfx1100
; workgroup: 1
; seed: 15507
; bad: 19 22 triton:3.9.0 iree:3.14.0
; good:
; pass: early-cse
; symptom: wrong-output
; evidence: The store of the result is gone. By the LangRef the atomic stores poison, but returns what was in memory.

define amdgpu_kernel void @lds_atomic_sub1_ret_i64(ptr addrspace(1) %out, ptr addrspace(3) %ptr) {
entry:
  %ashr = ashr i64 1, 96
  %atomicrmw = atomicrmw sub ptr addrspace(3) %ptr, i64 %ashr seq_cst
  store i64 %atomicrmw, ptr addrspace(1) %out, align 8
  ret void
}
