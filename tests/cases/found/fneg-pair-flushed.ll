; what: In a kernel that flushes denormals, an fneg of two floats becomes a packed add, which flushes them.
; source: https://github.com/llvm/llvm-project/pull/195585
; found: campaign
; mcpu: gfx942
; workgroup: 1
; seed: 7514
; strict: yes
; bad: 19 22
; good:
; pass: none
; symptom: wrong-output
; evidence: v_pk_add_f32 with neg_lo and neg_hi turns 0x00007fff into -0.0. An fneg may change only the sign.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "denormal-fp-math"="preserve-sign,preserve-sign" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %ld0 = load <2 x i8>, ptr addrspace(1) %p, align 2
  %trunc = trunc <2 x i8> %ld0 to <2 x i1>
  %ld1 = load <2 x float>, ptr addrspace(1) %in, align 16
  %select = select <2 x i1> %trunc, <2 x float> %ld1, <2 x float> <float 0xFFF0000000000000, float 0x4054384520000000>
  %fneg = fneg <2 x float> %select
  store <2 x float> %fneg, ptr addrspace(1) %out, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
