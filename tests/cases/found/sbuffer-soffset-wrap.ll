; what: A divergent llvm.amdgcn.s.buffer.load moves the constant of an add that wraps into soffset, so the negative rest fails the range check and the load gives 0.
; source: no report found
; mcpu: gfx1100
; flags:
; workgroup: 64
; args: back=-8192
; bad: 15 19 22
; good:
; pass: none
; symptom: wrong-output
; evidence: setBufferOffsets splits any add of a constant, also without nuw. The offset is 4 * id, but buffer_load_dword gets 0xffffe000 + 4 * id and most of 8192 in soffset, which is not added before the check.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %back) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %address = ptrtoint ptr addrspace(1) %in to i64
  %pair = insertelement <2 x i64> <i64 0, i64 3531508203114205184>, i64 %address, i32 0
  %descriptor = bitcast <2 x i64> %pair to <4 x i32>
  %scaled = shl i32 %id, 2
  %below = or i32 %scaled, %back
  %offset = add i32 %below, 8192
  %word = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %descriptor, i32 %offset, i32 0)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %word, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32>, i32, i32)
