; what: Folding a constant pair of halves into a scaled conversion clears the op_sel that picks the destination's half.
; source: no report found
; mcpu: gfx950
; flags:
; workgroup: 64
; bad: 20 21 22
; good:
; pass: si-fold-operands
; symptom: wrong-output
; evidence: v_cvt_scalef32_pk_fp8_f16 has the source 4.0 and no op_sel, so it writes the low half. It must write the high one.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %x = load i32, ptr addrspace(1) %in, align 4
  %old = bitcast i32 %x to <2 x i16>
  %r = call <2 x i16> @llvm.amdgcn.cvt.scalef32.pk.fp8.f16(<2 x i16> %old, <2 x half> <half 4.0, half 4.0>, float 1.0, i1 true)
  store <2 x i16> %r, ptr addrspace(1) %out, align 4
  ret void
}

declare <2 x i16> @llvm.amdgcn.cvt.scalef32.pk.fp8.f16(<2 x i16>, <2 x half>, float, i1)
