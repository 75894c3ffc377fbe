; what: Two 16-bit loads that start one byte apart, joined by a shift and an or, are combined as if they lay side by side.
; source: no report found
; found: campaign
; mcpu: gfx803
; flags: -O3 -global-isel
; workgroup: 1
; seed: 45451
; strict: yes
; bad: 19 21 22
; good:
; pass: none
; symptom: wrong-output
; evidence: One s_load_dword gives bytes 0 to 3, where the result is bytes 0, 1, 1 and 2.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %ld0 = load i16, ptr addrspace(1) %out, align 4
  %p = getelementptr i8, ptr addrspace(1) %out, i64 1
  %ld1 = load i16, ptr addrspace(1) %p, align 1
  %vec0 = insertelement <2 x i16> <i16 -1, i16 0>, i16 %ld0, i32 0
  %vec1 = insertelement <2 x i16> %vec0, i16 %ld1, i32 1
  store <2 x i16> %vec1, ptr addrspace(1) %out, align 16
  ret void
}
