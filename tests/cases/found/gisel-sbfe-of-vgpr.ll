; what: RegBankSelect makes a scalar bit-field extract of a value that it has put in a vector register.
; source: no report found
; found: campaign
; mcpu: gfx942
; flags: -global-isel
; workgroup: 1
; seed: 53384
; strict: yes
; bad: 19 21 22
; good:
; pass: peephole-opt
; symptom: crash
; rule: Illegal instruction detected
; evidence: llc reports s_bfe_i32 with v3 as its source.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %ld0 = load i32, ptr addrspace(1) %in, align 4
  %bitcast0 = bitcast i32 %ld0 to <2 x i16>
  %sitofp = sitofp <2 x i16> %bitcast0 to <2 x float>
  %call = call <2 x float> @llvm.fma.v2f32(<2 x float> %sitofp, <2 x float> zeroinitializer, <2 x float> zeroinitializer)
  %bitcast1 = bitcast <2 x float> %call to <2 x i32>
  %vec = insertelement <9 x i32> <i32 -65536, i32 -65536, i32 -65536, i32 -65536, i32 -65536, i32 -65536, i32 -65536, i32 -65536, i32 -65536>, i32 %ld0, i32 %id
  %elt0 = extractelement <2 x i32> %bitcast1, i32 0
  %elt1 = extractelement <9 x i32> %vec, i32 %elt0
  %and = and i32 %elt1, 1
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %and
  %ld1 = load double, ptr addrspace(1) %p, align 4
  store double %ld1, ptr addrspace(1) %out, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <2 x float> @llvm.fma.v2f32(<2 x float>, <2 x float>, <2 x float>)
