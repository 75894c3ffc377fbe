; what: With no scalar register free, a stack access is turned to its vector form, and its offset lands in the cache policy.
; source: https://github.com/llvm/llvm-project/pull/208629
; found: campaign
; mcpu: gfx942
; flags: -enable-misched=0
; workgroup: 1
; seed: 35576
; strict: yes
; bad: 21 22
; good: 19
; pass: si-fold-operands
; symptom: wrong-output
; evidence: The stores to bytes 16 and up of the stack object have no offset, and have sc0 sc1.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) %in) {
entry:
  %p0 = alloca [1100 x i32], align 16, addrspace(5)
  %p1 = alloca [16 x i16], align 2, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %ld0 = load i32, ptr addrspace(1) %in, align 4
  %p2 = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %p3 = getelementptr i32, ptr addrspace(1) %p2, i64 232
  %ld1 = load <4 x i32>, ptr addrspace(1) %p3, align 16
  store <4 x i32> %ld1, ptr addrspace(5) %p1, align 2
  %ld2 = load <2 x i32>, ptr addrspace(1) %p2, align 16
  %p4 = getelementptr i16, ptr addrspace(5) %p1, i32 8
  store <2 x i32> %ld2, ptr addrspace(5) %p4, align 2
  %urem = urem i32 %ld0, 5
  %sub = sub i32 %urem, -4096
  %p5 = getelementptr i16, ptr addrspace(5) %p1, i32 %sub
  %p6 = getelementptr i16, ptr addrspace(5) %p5, i32 -4098
  %ld3 = load <2 x i64>, ptr addrspace(5) %p6, align 2
  %p7 = getelementptr i16, ptr addrspace(5) %p5, i32 -4096
  store <2 x i64> zeroinitializer, ptr addrspace(5) %p7, align 2
  store i32 %ld0, ptr addrspace(5) %p0, align 4
  %p8 = getelementptr i16, ptr addrspace(5) %p5, i32 -4099
  %ld4 = load <2 x i64>, ptr addrspace(5) %p8, align 2
  store <2 x i64> %ld3, ptr addrspace(1) %out, align 16
  %p9 = getelementptr <2 x i64>, ptr addrspace(1) %out, i32 %id
  store <2 x i64> %ld4, ptr addrspace(1) %p9, align 16
  %ld5 = load <2 x i32>, ptr addrspace(5) %p1, align 2
  store <2 x i32> %ld5, ptr addrspace(1) %out, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
