; what: A uniform 64-bit compare feeds a select and a branch, and the s_and that turned it into SCC for the select is deleted.
; source: https://github.com/llvm/llvm-project/issues/215745
; mcpu: gfx90a
; flags:
; workgroup: 64
; args: n=3, rounds=6
; bad: 16 17 18 19 20 21 22
; good: 15
; symptom: wrong-output
; evidence: v_cmp_gt_i64 vcc is followed by s_add_u32, s_addc_u32 and two s_cselect_b32, so the select reads the carry of i - 1 and not the compare. With n = 3, rounds 1 to 3 must pick n and pick i - 1.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 %n, i64 %rounds) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %pin = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %tid
  %pout = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %tid
  %x = load i32, ptr addrspace(1) %pin, align 4
  br label %outer

outer:
  %i = phi i64 [ 0, %entry ], [ %i1, %latch ]
  %sum = phi i32 [ %x, %entry ], [ %sum1, %latch ]
  %empty = icmp sgt i64 %i, %n
  %before = add i64 %i, -1
  %last = select i1 %empty, i64 %before, i64 %n
  br i1 %empty, label %latch, label %work

work:
  %t = trunc i64 %last to i32
  %m = mul i32 %sum, %t
  store volatile i32 %m, ptr addrspace(1) %pout, align 4
  br label %latch

latch:
  %part = phi i32 [ %sum, %outer ], [ %m, %work ]
  %l = trunc i64 %last to i32
  %h0 = lshr i64 %last, 32
  %h = trunc i64 %h0 to i32
  %lh = xor i32 %l, %h
  %sum1 = add i32 %part, %lh
  %i1 = add i64 %i, 1
  %again = icmp ne i64 %i1, %rounds
  br i1 %again, label %outer, label %done

done:
  %qsum1 = getelementptr inbounds i32, ptr addrspace(1) %pout, i32 64
  store i32 %sum1, ptr addrspace(1) %qsum1, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
