; what: An MFMA reads the result of a dot product with no wait states between them.
; source: no report found
; mcpu: gfx942
; flags:
; workgroup: 64
; bad: 17 18 19 20 21 22
; good:
; symptom: hazard
; rule: dot-then-mfma
; evidence: v_mfma_i32_4x4x4_16b_i8 reads v2 straight after v_dot4_u32_u8 writes it. The CDNA2 to CDNA4 manuals and rocRoller ask for 3 before any other opcode. checkMAIVALUHazards leaves MFMAs to checkMAIHazards90A, which leaves out dot products.

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %bytes = load i32, ptr addrspace(1) %from, align 4
  %dot = call i32 @llvm.amdgcn.udot4(i32 %bytes, i32 %bytes, i32 0, i1 false)
  %product = call <4 x i32> @llvm.amdgcn.mfma.i32.4x4x4i8(i32 %dot, i32 %bytes, <4 x i32> zeroinitializer, i32 0, i32 0, i32 0)
  %to = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %lane
  store <4 x i32> %product, ptr addrspace(1) %to, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.udot4(i32, i32, i32, i1)
declare <4 x i32> @llvm.amdgcn.mfma.i32.4x4x4i8(i32, i32, <4 x i32>, i32, i32, i32)
