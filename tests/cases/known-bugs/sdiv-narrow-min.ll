; what: A 32-bit signed division of values that fit in 8 bits has its quotient sign-extended from 8 bits.
; source: https://github.com/llvm/llvm-project/pull/203436
; mcpu: gfx900
; flags:
; workgroup: 64
; bad: 15 16 17 18 19 20 21 22
; good:
; symptom: wrong-output
; evidence: The float division ends in v_bfe_i32 v1, v1, 0, 8. -128 / -1 must be 128 and is -128.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %pin = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %tid
  %pout = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %tid
  %x = load i32, ptr addrspace(1) %pin, align 4
  %py = getelementptr inbounds i32, ptr addrspace(1) %pin, i32 64
  %y = load i32, ptr addrspace(1) %py, align 4
  %n = ashr i32 %x, 24
  %d0 = ashr i32 %y, 24
  %d = or i32 %d0, 1
  %r = sdiv i32 %n, %d
  store i32 %r, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
