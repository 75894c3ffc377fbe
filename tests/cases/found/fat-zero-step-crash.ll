; what: CodeGenPrepare turns a fat pointer's step by 0 into a bitcast of a struct, and the verifier aborts.
; source: no report found
; mcpu: gfx1100
; flags: -O1
; workgroup: 1
; seed: 31076
; strict: yes
; bad: 22
; good:
; pass: codegenprepare
; symptom: crash
; rule: Broken function found, compilation aborted!

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %in) {
entry:
  %p0 = alloca ptr addrspace(7), align 32, addrspace(5)
  %p1 = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 2147483646, i32 822243328)
  %p2 = addrspacecast ptr addrspace(8) %p1 to ptr addrspace(7)
  %p3 = getelementptr i8, ptr addrspace(7) %p2, i32 0
  store volatile ptr addrspace(7) %p3, ptr addrspace(5) %p0, align 32
  ret void
}

declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1), i16, i64, i32)
