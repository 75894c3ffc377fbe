; what: The search for a hazard visits each block once, so it may measure the distance from an MFMA to its use along the longer of two paths.
; source: no report found
; mcpu: gfx942
; flags:
; workgroup: 64
; args: extra=0
; bad: triton:3.9.0
; good: 17 18 19 20 21 22
; symptom: hazard
; rule: mfma-then-use
; evidence: On the path through %short, global_store_dwordx4 reads v[12:15] 10 wait states after the MFMA writes it; the manual asks for 11.

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %extra) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %bytes = load i32, ptr addrspace(1) %from, align 4
  %to = getelementptr <16 x i32>, ptr addrspace(1) %out, i32 %lane
  %product = call <16 x i32> @llvm.amdgcn.mfma.i32.16x16x4i8(i32 %bytes, i32 %bytes, <16 x i32> zeroinitializer, i32 0, i32 0, i32 0)
  %is.long = icmp eq i32 %extra, 0
  br i1 %is.long, label %short, label %long

short:
  call void @llvm.amdgcn.s.setprio(i16 0)
  br label %join

long:
  %a = mul i32 %bytes, %bytes
  %b = xor i32 %a, 77
  %c = mul i32 %b, %a
  store i32 %c, ptr addrspace(1) %from, align 4
  br label %join

join:
  store <16 x i32> %product, ptr addrspace(1) %to, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.setprio(i16)
declare <16 x i32> @llvm.amdgcn.mfma.i32.16x16x4i8(i32, i32, <16 x i32>, i32, i32, i32)

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
