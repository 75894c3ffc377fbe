; what: The constant <2.0, 0.0> becomes the inline constant 2.0, which this dot product repeats in both halves.
; source: no report found
; mcpu: gfx1100
; flags:
; workgroup: 64
; bad: 18 19 20 21 22
; good:
; pass: si-fold-operands
; symptom: wrong-output
; evidence: v_dot2_f16_f16 has the source 2.0. RDNA3's guide, 'Inline constants with DOT2_F16_F16 and DOT2_BF16_BF16', says that it is replicated.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %x = load i32, ptr addrspace(1) %in, align 4
  %few = and i32 %x, -2147450880
  %bits = or i32 %few, 1006648320
  %a = bitcast i32 %bits to <2 x half>
  %r = call half @llvm.amdgcn.fdot2.f16.f16(<2 x half> %a, <2 x half> <half 2.0, half 0.0>, half 0.5)
  store half %r, ptr addrspace(1) %out, align 2
  ret void
}

declare half @llvm.amdgcn.fdot2.f16.f16(<2 x half>, <2 x half>, half)
