; what: The sign bytes of a sign extension, joined by an or to a shifted word, are taken by v_perm_b32 for zeros.
; source: https://github.com/llvm/llvm-project/pull/198708
; found: campaign
; mcpu: gfx900
; workgroup: 1
; seed: 9529
; strict: yes
; bad: 19 21 22
; good:
; pass: amdgpu-isel
; symptom: wrong-output
; evidence: The selector 0x01000706 takes the high half from the shifted word alone, though the or sets it to all ones.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %zext = zext i32 %id to i64
  %p = getelementptr <4 x i32>, ptr addrspace(1) %in, i64 %zext
  %ld0 = load i32, ptr addrspace(1) %p, align 16
  %ld1 = load <2 x i8>, ptr addrspace(1) %in, align 16
  %shufflevector = shufflevector <2 x i8> zeroinitializer, <2 x i8> %ld1, <3 x i32> <i32 3, i32 0, i32 1>
  %elt = extractelement <3 x i8> %shufflevector, i32 0
  %sext0 = sext i8 %elt to i32
  %lshr = lshr i32 %sext0, 16
  %trunc = trunc i32 %lshr to i16
  %sext1 = sext i16 %trunc to i32
  %shl = shl i32 %ld0, 16
  %or = or i32 %sext1, %shl
  store i32 %or, ptr addrspace(1) %out, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
