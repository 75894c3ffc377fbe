; ldsfarm-reproducer: 1
; signature: wrong code in lowering, with memory intrinsic
; kind: wrong-output
; pass: none
; symptom: byte 52 of %out is 0xde and should be 0xe7 (input 0); work-item 0 stored it with `MEM_RAT MSKOR T6.XW, T0.X` (line 31)
; compiler: LLVM 22.1.2
; mcpu: redwood
; flags: -enable-misched=0
; workgroup: 1
; seed: 25970
; strict: yes

target triple = "r600--"

@lds1 = addrspace(3) global [384 x i32] undef, align 8

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %argument8) {
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  %p0 = getelementptr [64 x i32], ptr addrspace(1) %out, i32 %id
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) align 8 @lds1, ptr addrspace(1) align 4 %in, i32 24, i1 false)
  %sub = sub i32 63, %id
  %p1 = getelementptr [6 x i32], ptr addrspace(3) @lds1, i32 %sub
  store i32 %argument8, ptr addrspace(3) %p1, align 8
  store i32 0, ptr addrspace(3) @lds1, align 4
  %ld0 = load <2 x i8>, ptr addrspace(1) %in, align 4
  %and = and i32 %argument8, 1
  %elt = extractelement <2 x i8> %ld0, i32 %and
  store i32 0, ptr addrspace(1) %out, align 16
  %p2 = getelementptr i32, ptr addrspace(1) %p0, i32 13
  store i8 %elt, ptr addrspace(1) %p2, align 4
  %ld1 = load <4 x i32>, ptr addrspace(3) @lds1, align 8
  %p3 = getelementptr i32, ptr addrspace(3) @lds1, i32 4
  %ld2 = load <2 x i32>, ptr addrspace(3) %p3, align 8
  store <4 x i32> %ld1, ptr addrspace(1) %out, align 16
  store <2 x i32> %ld2, ptr addrspace(1) %out, align 16
  ret void
}

declare i32 @llvm.r600.read.tidig.x()
declare void @llvm.memcpy.p3.p1.i32(ptr addrspace(3), ptr addrspace(1), i32, i1)
