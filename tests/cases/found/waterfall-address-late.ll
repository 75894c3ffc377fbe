; what: The waterfall loop of an indirect call reads the callee's address before it is computed.
; source: no report found
; found: campaign
; mcpu: gfx900
; flags:
; workgroup: 1
; seed: 42192
; bad: 22
; good: 15 16 17 18 19 20 21
; pass: none
; symptom: bad-access
; rule: wild-jump
; evidence: v_readfirstlane_b32 reads v42 and v43 at the top of the loop, and the v_cndmask_b32 that set them come after it.

target triple = "amdgcn-amd-amdhsa"

@lds2 = internal unnamed_addr addrspace(3) global [768 x i16] undef, align 8

define internal i32 @function3(i32 %common) {
entry:
  store i32 0, ptr addrspace(3) @lds2, align 8
  ret i32 0
}

define internal i32 @function7(i32 %common) {
entry:
  ret i32 0
}

define internal i32 @function8(i32 %common, i8 %value) {
entry:
  ret i32 0
}

define internal i32 @function10(i32 %common, i8 %value) {
entry:
  ret i32 0
}

define internal i32 @function14(i32 %common) {
entry:
  ret i32 0
}

define amdgpu_kernel void @k(ptr addrspace(1) %in) {
entry:
  %ld = load i32, ptr addrspace(1) %in, align 4
  %cmp0 = icmp slt i32 %ld, 0
  %p0 = select i1 %cmp0, ptr @function3, ptr @function7
  %call0 = call i32 %p0(i32 %ld)
  %trunc = trunc i32 %ld to i8
  %cmp1 = icmp slt i32 %ld, 0
  %p1 = select i1 %cmp1, ptr @function8, ptr @function10
  %call1 = call i32 %p1(i32 %ld, i8 %trunc)
  %call2 = call i32 @function14(i32 %ld)
  ret void
}
