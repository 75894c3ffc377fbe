; what: The exit condition of an outer loop is computed in a divergent inner loop, and only its last round is kept.
; source: https://github.com/llvm/llvm-project/pull/118081
; mcpu: gfx900
; flags:
; workgroup: 64
; bad: 15 16 17 18 19
; good: 20 21 22
; symptom: wrong-output
; evidence: s_or_b64 s[8:9], vcc, s[6:7] is rewritten in every inner round and read after that loop, with no merge under exec. A lane that left the inner loop early loses its %stop and runs extra outer rounds.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %pin = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %tid
  %pout = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %tid
  %x = load i32, ptr addrspace(1) %pin, align 4
  %lim = and i32 %x, 3
  br label %outer

outer:
  %round = phi i32 [ 0, %entry ], [ %round1, %latch ]
  %acc = phi i32 [ %x, %entry ], [ %acc1, %latch ]
  br label %inner

inner:
  %j = phi i32 [ 0, %outer ], [ %j1, %inner ]
  %a = phi i32 [ %acc, %outer ], [ %acc1, %inner ]
  %big = icmp slt i32 %a, 0
  %late = icmp ugt i32 %round, 4
  %stop = or i1 %big, %late
  %step = select i1 %stop, i32 3, i32 1
  %m = mul i32 %a, 5
  %acc1 = add i32 %m, %step
  %j1 = add i32 %j, 1
  %more = icmp ult i32 %j, %lim
  br i1 %more, label %inner, label %latch

latch:
  %round1 = add i32 %round, 1
  br i1 %stop, label %done, label %outer

done:
  store i32 %acc1, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
