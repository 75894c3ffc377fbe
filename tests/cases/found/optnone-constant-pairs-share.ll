; what: Without optimization, the constant pairs <0, 0> and <0, 4095> end up in the same registers.
; source: no report found
; found: campaign
; mcpu: gfx1100
; workgroup: 1
; seed: 43342
; strict: yes
; bad: iree:3.14.0
; good: 19 22
; pass: none
; symptom: wrong-output
; evidence: v_alignbit_b32 takes s3, which is 0xfff, both as the operand and as the amount, which must be 0.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) noinline optnone {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %p1 = getelementptr i16, ptr addrspace(1) %p0, i64 937
  %ld = load <2 x i8>, ptr addrspace(1) %p1, align 2
  %sext = sext <2 x i8> %ld to <2 x i32>
  %call = call <2 x i32> @llvm.fshr.v2i32(<2 x i32> %sext, <2 x i32> <i32 0, i32 4095>, <2 x i32> zeroinitializer)
  %lshr = lshr <2 x i32> %call, <i32 16, i32 16>
  store <2 x i32> %lshr, ptr addrspace(1) %out, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <2 x i32> @llvm.fshr.v2i32(<2 x i32>, <2 x i32>, <2 x i32>)
