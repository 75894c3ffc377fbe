; what: An atomic exchange of a double through a fat pointer cannot be selected.
; source: no report found
; found: campaign
; mcpu: gfx900
; flags: -O3
; workgroup: 1
; seed: 31729
; strict: yes
; bad: 22 triton:3.9.0 iree:3.14.0
; good:
; pass: none
; symptom: crash
; rule: Cannot select: AMDGPUISD::BUFFER_ATOMIC_SWAP
; evidence: BUFFER_ATOMIC_SWAP has no pattern for f64.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k() {
entry:
  %p0 = inttoptr i128 0 to ptr addrspace(8)
  %p1 = addrspacecast ptr addrspace(8) %p0 to ptr addrspace(7)
  %atomicrmw = atomicrmw xchg ptr addrspace(7) %p1, double 0.000000e+00 syncscope("agent") monotonic, align 8
  ret void
}
