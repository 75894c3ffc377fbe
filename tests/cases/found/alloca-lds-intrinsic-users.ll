; what: When a private array is moved to LDS, the users of llvm.strip.invariant.group keep their private pointer types.
; source: no report found
; found: campaign
; mcpu: gfx1200
; flags:
; workgroup: 1
; seed: 18941
; bad: 20 21 22
; good:
; pass: amdgpu-promote-alloca
; symptom: crash
; rule: Broken function found, compilation aborted!
; evidence: The verifier says that the address space of a getelementptr does not match its type.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %p0 = alloca [2 x i16], align 16, addrspace(5)
  store i32 774553834, ptr addrspace(5) %p0, align 16
  %p1 = call ptr addrspace(5) @llvm.strip.invariant.group.p5(ptr addrspace(5) %p0)
  %p2 = getelementptr i16, ptr addrspace(5) %p1, i32 1
  %ld = load i16, ptr addrspace(5) %p2, align 2
  store i16 %ld, ptr addrspace(1) %out, align 4
  ret void
}

declare ptr addrspace(5) @llvm.strip.invariant.group.p5(ptr addrspace(5))
