; what: Adding <3, 0> becomes a packed subtraction of the inline constant -3, whose high half is not 0.
; source: https://github.com/llvm/llvm-project/pull/76522
; mcpu: gfx1030
; flags:
; workgroup: 64
; bad: 15 16 17
; good: 18 19 20 21 22
; symptom: wrong-output
; evidence: v_pk_sub_u16 v1, v1, -3 reads 0xffff as the high half, so element 1 comes out 1 too large.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %pin = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %tid
  %pout = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %tid
  %x = load <2 x i16>, ptr addrspace(1) %pin, align 4
  %r = add <2 x i16> %x, <i16 3, i16 0>
  store <2 x i16> %r, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
