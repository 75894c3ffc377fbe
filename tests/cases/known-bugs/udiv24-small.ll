; what: An unsigned division of 24-bit values is done in floats, where the product with the reciprocal can round up to the next whole number.
; source: https://github.com/llvm/llvm-project/pull/201186
; mcpu: gfx900
; flags:
; workgroup: 64
; bad: 19 20 21 22
; good: 15 16 17 18
; symptom: wrong-output
; evidence: v_rcp_iflag_f32, v_mul_f32 and v_trunc_f32 give a quotient that is only ever corrected upwards. 13716121 / 7 must be 1959445 and is 1959446, even with an exact reciprocal.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %pin = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %tid
  %pout = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %tid
  %x = load i32, ptr addrspace(1) %pin, align 4
  %py = getelementptr inbounds i32, ptr addrspace(1) %pin, i32 64
  %y = load i32, ptr addrspace(1) %py, align 4
  %n0 = lshr i32 %x, 8
  %n = or i32 %n0, 12582912
  %d0 = and i32 %y, 14
  %d = or i32 %d0, 1
  %r = udiv i32 %n, %d
  store i32 %r, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
