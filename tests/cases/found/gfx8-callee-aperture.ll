; what: On gfx8, a function that casts an LDS pointer to a flat one reads the aperture from a null argument pointer.
; source: no report found
; found: campaign
; mcpu: gfx803
; flags:
; workgroup: 1
; bad: 18 19 20 21 22
; good: 15 16 17
; pass: none
; symptom: bad-access
; rule: outside-buffer
; evidence: s_mov_b64 s[4:5], 0xc4 feeds s_load_dword: the offset among the hidden arguments, without their base in s[8:9].

target triple = "amdgcn-amd-amdhsa"

@word = addrspace(3) global i32 undef, align 4

define internal void @set(ptr addrspace(3) %p) {
  %flat = addrspacecast ptr addrspace(3) %p to ptr
  store volatile i32 1, ptr %flat
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @set(ptr addrspace(3) @word)
  ret void
}
