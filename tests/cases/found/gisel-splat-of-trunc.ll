; what: A shuffle that repeats the first element of a truncated pair gives the pair itself.
; source: https://github.com/llvm/llvm-project/pull/185834
; found: campaign
; mcpu: gfx950
; flags: -global-isel
; workgroup: 1
; seed: 521
; strict: yes
; bad: 21 22
; good:
; pass: none
; symptom: wrong-output
; evidence: s_or_b32 joins both elements, where the mask asks for the first twice.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, <2 x i32> %argument9, <2 x i16> %argument11) {
entry:
  %trunc = trunc <2 x i32> %argument9 to <2 x i16>
  %shufflevector = shufflevector <2 x i16> %trunc, <2 x i16> %argument11, <2 x i32> <i32 0, i32 0>
  store <2 x i16> %shufflevector, ptr addrspace(1) %out, align 4
  ret void
}
