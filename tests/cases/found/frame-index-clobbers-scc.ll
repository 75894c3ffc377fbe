; what: The add that forms a stack address from the frame pointer overwrites SCC between a compare and its select.
; source: https://github.com/llvm/llvm-project/pull/193498
; found: campaign
; mcpu: gfx950
; workgroup: 1
; seed: 5710
; strict: yes
; bad: 22
; good:
; pass: si-fold-operands
; symptom: wrong-output
; evidence: s_add_i32 s4, s33, 0x280 stands between s_cmp_lg_u32 and s_cselect_b32.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, <2 x i16> %argument9, i8 %argument10) "frame-pointer"="all" {
entry:
  %p0 = alloca [80 x i64], align 128, addrspace(5)
  %p1 = alloca [80 x i32], align 4, addrspace(5)
  %sext0 = sext i8 %argument10 to i64
  %p2 = getelementptr i64, ptr addrspace(5) %p0, i32 40
  store i64 %sext0, ptr addrspace(5) %p2, align 16
  store i32 0, ptr addrspace(5) %p1, align 4
  %p3 = getelementptr i64, ptr addrspace(5) %p0, i32 40
  %bitcast = bitcast <2 x i16> %argument9 to i32
  %cmp = icmp ne i32 %bitcast, 0
  %p4 = select i1 %cmp, ptr addrspace(5) %p1, ptr addrspace(5) %p3
  %ld = load i8, ptr addrspace(5) %p4, align 4
  %sext1 = sext i8 %argument10 to i32
  %sext2 = sext i8 %ld to i32
  %mul = mul i32 %sext1, %sext2
  store i32 %mul, ptr addrspace(1) %out, align 16
  ret void
}
