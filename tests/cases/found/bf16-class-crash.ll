; what: A test for a finite bfloat is combined into a class test that cannot be selected.
; source: no report found
; found: campaign
; mcpu: gfx900
; workgroup: 1
; seed: 50484
; strict: yes
; bad: 22 triton:3.9.0 iree:3.14.0
; good:
; pass: amdgpu-isel
; symptom: crash
; rule: Cannot select: AMDGPUISD::FP_CLASS
; evidence: ord(x, x) and fabs(x) != inf become FP_CLASS, which has no instruction for bf16.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load bfloat, ptr addrspace(1) %in, align 16
  %fcmp0 = fcmp ord bfloat %ld, %ld
  %call = call bfloat @llvm.fabs.bf16(bfloat %ld)
  %fcmp1 = fcmp une bfloat %call, 0xR7F80
  %and = and i1 %fcmp0, %fcmp1
  %zext = zext i1 %and to i8
  store i8 %zext, ptr addrspace(1) %out, align 4
  ret void
}

declare bfloat @llvm.fabs.bf16(bfloat)
