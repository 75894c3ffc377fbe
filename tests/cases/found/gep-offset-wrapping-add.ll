; what: A constant is moved out of a narrow index whose add has no nsw and does wrap, in an access that is not inbounds.
; source: no report found
; found: campaign
; mcpu: gfx1200
; flags: -O3
; workgroup: 1
; seed: 17001
; strict: yes
; bad: triton:3.9.0
; good: 19 21 22
; pass: separate-const-offset-from-gep
; symptom: bad-access
; rule: outside-buffer
; evidence: -4 + -127 wraps to 125 in i8, but the load has the base plus -4, and offset:-127.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld0 = load i32, ptr addrspace(1) %in, align 8
  %trunc = trunc i32 %ld0 to i8
  %and = and i8 %trunc, 1
  %sub = sub i8 %and, 2
  %xor = xor i8 %sub, 2
  %add = add i8 %xor, -127
  %p = getelementptr i8, ptr addrspace(1) %in, i8 %add
  %ld1 = load i8, ptr addrspace(1) %p, align 1
  store i8 %ld1, ptr addrspace(1) %out, align 1
  ret void
}
