; what: Three dwords behind a flat cast of a constant pointer become one scalar load, on a chip that has none of that size.
; source: no report found
; found: campaign
; mcpu: gfx90a
; flags:
; workgroup: 1
; seed: 14132
; bad: 22
; good: 15 16 17 18 19 20 21
; pass: amdgpu-isel
; symptom: crash
; rule: SIGSEGV in 'Branch relaxation pass'
; evidence: S_LOAD_DWORDX3_IMM is selected, which has no encoding before gfx12, and llc dies when it asks for its size.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) %constants) {
entry:
  %p0 = addrspacecast ptr addrspace(4) %constants to ptr
  %p1 = getelementptr inbounds i32, ptr %p0, i64 1
  %ld0 = load i32, ptr %p1, align 4
  %ld1 = load i32, ptr %p0, align 16
  %p2 = getelementptr inbounds i32, ptr %p0, i64 2
  %ld2 = load i32, ptr %p2, align 8
  %add0 = add i32 %ld0, %ld1
  %add1 = add i32 %add0, %ld2
  store i32 %add1, ptr addrspace(1) %out, align 4
  ret void
}
