; what: A global atomic gets a byte address where the instruction takes a dword index.
; source: no report found
; mcpu: redwood
; flags:
; workgroup: 64
; bad: 15 16 17 18 19 20 21 22
; good:
; pass: none
; symptom: bad-access
; rule: outside-buffer
; evidence: `MEM_RAT ATOMIC_ADD T0, T1.X` follows `MOV * T1.X, KC0[2].Y` with no shift. LLVM shifts by 2 for MSKOR, of the same encoding, and Mesa does for atomics.

target triple = "r600--"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %old = atomicrmw add ptr addrspace(1) %out, i32 1 monotonic, align 4
  ret void
}
