; what: The search for a hazard visits each block once, so it may measure the distance from an MFMA to its use along the longer of two paths.
; found: campaign
; source: no report found
; mcpu: gfx942
; flags:
; workgroup: 64
; args: discard=0
; bad: 19 20 21 22
; good: 17 18
; symptom: hazard
; rule: mfma-then-use
; evidence: On the path around %discarded, global_store_dwordx4 reads a[0:3] 5 wait states after the MFMA writes it; the manual asks for 7. getWaitStatesSince has reached the entry block through %discarded first.

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %discard) {
entry:
  %product = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> zeroinitializer, <4 x half> zeroinitializer, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  %is.discarded = icmp slt i32 %discard, 0
  br i1 %is.discarded, label %discarded, label %join

discarded:
  br label %join

join:
  %result = phi <4 x float> [ zeroinitializer, %discarded ], [ %product, %entry ]
  store <4 x float> %result, ptr addrspace(1) %out, align 16
  ret void
}

declare <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half>, <4 x half>, <4 x float>, i32, i32, i32)
