; what: A copysign of halves whose signs come from doubles takes bit 47 for the sign.
; source: https://github.com/llvm/llvm-project/pull/203492
; found: campaign
; mcpu: gfx1200
; workgroup: 1
; seed: 10154
; strict: yes
; bad: 22
; good: 19
; pass: amdgpu-isel
; symptom: wrong-output
; evidence: s_pack_ll_b32_b16 takes the low halves of the high words s1 and s3, and bit 15 of each is kept.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ld = load <4 x i64>, ptr addrspace(1) %in, align 16
  %and = and <4 x i64> %ld, <i64 -9187343239835811841, i64 -9187343239835811841, i64 -9187343239835811841, i64 -9187343239835811841>
  %bitcast = bitcast <4 x i64> %and to <4 x double>
  %fptrunc = fptrunc <4 x double> %bitcast to <4 x half>
  %call = call <4 x half> @llvm.copysign.v4f16(<4 x half> zeroinitializer, <4 x half> %fptrunc)
  store <4 x half> %call, ptr addrspace(1) %out, align 2
  ret void
}

declare <4 x half> @llvm.copysign.v4f16(<4 x half>, <4 x half>)
