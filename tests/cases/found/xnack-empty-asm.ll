; what: The search for a replay hazard stops at inline assembly, also if that is empty and so parts no loads.
; found: campaign
; source: no report found
; mcpu: gfx90a
; flags:
; workgroup: 1
; bad: 15 16 17 18 19 20 21 22
; good: -amdgpu-waitcnt-forcezero
; pass: none
; symptom: clause
; rule: xnack-clause
; evidence: Two global loads are adjacent in the code, and the second overwrites its address. Rests on an unverified rule.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %zext = zext i32 %id to i64
  %p1 = getelementptr [16 x i32], ptr addrspace(1) %in, i64 %zext
  %ld0 = load i8, ptr addrspace(1) %in, align 2
  call void asm sideeffect "", "~{memory}"()
  %ld1 = load i64, ptr addrspace(1) %p1, align 4
  store i8 %ld0, ptr addrspace(1) %p0, align 4
  store i64 %ld1, ptr addrspace(1) %out, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
