; what: A shift and a mask of a 16-bit value become a bit-field extract that reaches past bit 15 of its register.
; source: no report found
; found: campaign
; mcpu: gfx90a
; flags: -O0
; workgroup: 64
; seed: 25149
; strict: yes
; bad: triton:3.9.0 iree:3.14.0
; good: 15 16 17 18 19 20 21 22
; pass: none
; symptom: wrong-output
; evidence: v_bfe_u32 v1, v1, 15, 2 reads bit 16 of the word that was loaded.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mul = mul i32 %id, 3
  %p0 = getelementptr i32, ptr addrspace(1) %in, i32 %mul
  %p1 = getelementptr i32, ptr addrspace(1) %p0, i32 1536
  store <2 x i32> zeroinitializer, ptr addrspace(1) %p1, align 4
  %ld0 = load i32, ptr addrspace(1) %p0, align 4
  %trunc = trunc i32 %ld0 to i16
  %lshr = lshr i16 %trunc, 15
  %and = and i16 %lshr, 3
  %sub0 = sub i16 %and, 2
  %sub1 = sub i16 1, %sub0
  %zext = zext i16 %sub1 to i32
  %p2 = getelementptr i32, ptr addrspace(1) %p0, i32 %zext
  %p3 = getelementptr i32, ptr addrspace(1) %p2, i32 1534
  %ld1 = load i32, ptr addrspace(1) %p3, align 4
  store i32 %ld1, ptr addrspace(1) %out, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
