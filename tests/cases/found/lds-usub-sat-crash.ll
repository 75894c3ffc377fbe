; what: An atomic usub_sat in LDS is kept for a chip that has no such instruction, and llc crashes.
; source: no report found
; found: campaign
; mcpu: gfx1100
; flags: -O3
; workgroup: 1
; seed: 23715
; strict: yes
; bad: 22 triton:3.9.0
; good:
; pass: none
; symptom: crash
; rule: Cannot select: AtomicLoadUSubSat
; evidence: Only gfx12 has ds_sub_clamp_u32.

target triple = "amdgcn-amd-amdhsa"

@lds2 = internal addrspace(3) global [384 x i64] undef, align 16

define amdgpu_kernel void @k() {
entry:
  %atomicrmw = atomicrmw usub_sat ptr addrspace(3) @lds2, i32 0 syncscope("singlethread-one-as") monotonic, align 4
  ret void
}
