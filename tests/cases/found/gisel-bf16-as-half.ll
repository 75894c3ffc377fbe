; what: GlobalISel takes a bfloat for a half.
; source: https://github.com/llvm/llvm-project/pull/124113
; found: campaign
; mcpu: gfx1200
; flags: -global-isel
; workgroup: 64
; seed: 26048
; strict: yes
; bad: 19
; good:
; pass: none
; symptom: wrong-output
; evidence: The test for a NaN is v_cmp_u_f16, which takes the bfloat 0x7f80, an infinity, for one.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %zext0 = zext i32 %id to i64
  %p0 = getelementptr i32, ptr addrspace(1) %out, i64 %zext0
  %zext1 = zext i32 %id to i64
  %p1 = getelementptr [8 x i32], ptr addrspace(1) %in, i64 %zext1
  %ld = load bfloat, ptr addrspace(1) %p1, align 16
  %fcmp = fcmp uno bfloat %ld, 0xR0000
  %select = select i1 %fcmp, bfloat 0xR3FE0, bfloat %ld
  store bfloat %select, ptr addrspace(1) %p0, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
