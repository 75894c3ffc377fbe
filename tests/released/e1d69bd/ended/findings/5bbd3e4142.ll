; ldsfarm-reproducer: 1
; signature: trap in GlobalISel, with call
; kind: trap
; rule: trap
; pass: none
; symptom: `s_trap 2` (line 13) runs, though the source does not trap
; compiler: LLVM 22.1.0
; mcpu: gfx1200
; flags: -global-isel
; workgroup: 1
; seed: 6463
; strict: yes

target triple = "amdgcn-amd-amdhsa"

@var2 = addrspace(3) global [7 x i32] undef, align 4

define internal i32 @access6() {
entry:
  %ld = load i32, ptr addrspace(3) @var2, align 4
  ret i32 %ld
}

define amdgpu_kernel void @k() {
entry:
  %call = call i32 @access6()
  ret void
}
