; what: The cause of udiv24-small, with any 24-bit divisor, so that only aimed inputs show it.
; source: https://github.com/llvm/llvm-project/pull/201186
; aim: division
; mcpu: gfx900
; flags:
; workgroup: 64
; bad: 19 20 21 22
; good: 15 16 17 18
; symptom: wrong-output
; evidence: The same float sequence. With x = 13716121 << 8 and y = 7 << 8 the result must be 1959445 and is 1959446.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %pin = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %tid
  %pout = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %tid
  %x = load i32, ptr addrspace(1) %pin, align 4
  %py = getelementptr inbounds i32, ptr addrspace(1) %pin, i32 64
  %y = load i32, ptr addrspace(1) %py, align 4
  %n = lshr i32 %x, 8
  %d0 = lshr i32 %y, 8
  %d = or i32 %d0, 1
  %r = udiv i32 %n, %d
  store i32 %r, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
