; what: An fma of bfloats is done in float and then rounded again.
; source: https://github.com/llvm/llvm-project/issues/131531
; mcpu: gfx942
; flags:
; workgroup: 64
; bad: 19 20 21 22
; good:
; pass: none
; symptom: wrong-output
; evidence: 7 * 37 is 259, halfway between two bfloats, and the tiny negative addend decides for 258. v_fmac_f32 loses it, and the tie then gives 260.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %x = load i32, ptr addrspace(1) %in, align 4
  %low = trunc i32 %x to i16
  %few = and i16 %low, 127
  %bits = or i16 %few, -20480
  %tiny = bitcast i16 %bits to bfloat
  %r = call bfloat @llvm.fma.bf16(bfloat 7.0, bfloat 37.0, bfloat %tiny)
  store bfloat %r, ptr addrspace(1) %out, align 2
  ret void
}

declare bfloat @llvm.fma.bf16(bfloat, bfloat, bfloat)
