; what: A divergent llvm.amdgcn.s.buffer.load of eight words is split in two, and the offset of the second load does not fit its field.
; source: no report found
; found: campaign
; mcpu: gfx942
; workgroup: 1
; strict: yes
; bad: 19 22 triton:3.9.0 iree:3.14.0
; good:
; pass: none
; symptom: bad-access
; rule: illegal-operand
; evidence: The second buffer_load_dwordx4 has offset:4104, and the field has 12 bits.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add i32 %id, 12248
  %call = call <8 x i32> @llvm.amdgcn.s.buffer.load.v8i32(<4 x i32> zeroinitializer, i32 %add, i32 0)
  store <8 x i32> %call, ptr addrspace(1) %out, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <8 x i32> @llvm.amdgcn.s.buffer.load.v8i32(<4 x i32>, i32, i32)
