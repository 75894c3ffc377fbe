; what: GlobalISel compiles a function's use of LDS to a trap, although the variable has been given an address.
; source: no report found
; found: campaign
; mcpu: gfx900
; flags: -global-isel
; workgroup: 1
; bad: 17 18 19 20 21 22
; good: 15 16
; pass: none
; symptom: trap
; rule: trap
; evidence: @set holds s_trap 2 and a ds_write_b32 with no valid address. llc prints a warning but exits 0.

target triple = "amdgcn-amd-amdhsa"

@word = internal addrspace(3) global i32 undef, align 4

define internal void @set() {
  store i32 1, ptr addrspace(3) @word
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  call void @set()
  ret void
}
