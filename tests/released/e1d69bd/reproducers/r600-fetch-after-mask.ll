; ldsfarm-reproducer: 1
; signature: wrong code in machine-scheduler, with branch
; kind: wrong-output
; pass: machine-scheduler
; symptom: byte 0 of %out is 0x00 and should be 0x50 (input 0); work-item 0 stored it with `MEM_RAT MSKOR T2.XW, T3.X` (line 20)
; compiler: LLVM 22.1.2
; mcpu: redwood
; flags:
; workgroup: 1
; strict: yes

target triple = "r600--"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i8 %a, i8 %b) {
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  %cmp = icmp ult i32 %id, 44
  br i1 %cmp, label %bb0, label %bb1

bb0:
  %sext0 = sext i8 %a to i16
  br label %bb2

bb1:
  %sext1 = sext i8 %b to i16
  br label %bb2

bb2:
  %phi = phi i16 [ %sext0, %bb0 ], [ %sext1, %bb1 ]
  %sext2 = sext i8 %a to i32
  store i16 %phi, ptr addrspace(1) %out, align 4
  store i32 %sext2, ptr addrspace(1) %in, align 4
  ret void
}

declare i32 @llvm.r600.read.tidig.x()
