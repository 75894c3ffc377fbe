; what: Straight-line strength reduction takes sext(i - 33) for sext(i) - 33, although the i8 subtraction may wrap.
; source: https://github.com/llvm/llvm-project/pull/204278
; mcpu: gfx942
; flags:
; workgroup: 64
; bad: 22
; good: 17 18 19 20 21
; pass: slsr
; symptom: bad-access
; rule: outside-buffer
; evidence: Both global_load_dword use one base, with offsets 512 and 380; from work-item 43 on, %i has wrapped and %j has not.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %pout = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %t = trunc i32 %id to i8
  %i = mul i8 %t, 3
  %j = sub i8 %i, 33
  %middle = getelementptr i32, ptr addrspace(1) %in, i32 128
  %p = getelementptr i32, ptr addrspace(1) %middle, i8 %i
  %a = load i32, ptr addrspace(1) %p, align 4
  %jw = sext i8 %j to i64
  %q = getelementptr i32, ptr addrspace(1) %middle, i64 %jw
  %b = load i32, ptr addrspace(1) %q, align 4
  %r = add i32 %a, %b
  store i32 %r, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
