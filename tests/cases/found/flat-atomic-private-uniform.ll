; what: An atomic load through a flat pointer to private memory is taken to be uniform, so every lane gets the value of the first.
; source: no report found
; found: campaign
; mcpu: gfx1100
; flags:
; workgroup: 64
; seed: 8844
; strict: yes
; bad: 22
; good: 15 16 17 18 19 20 21
; pass: amdgpu-isel
; symptom: wrong-output
; evidence: v_readfirstlane_b32 reads the result of flat_load_b32 from the private aperture.

target triple = "amdgcn-amd-amdhsa"

@lds1 = internal addrspace(3) global <{ [4 x i8], [1536 x i16] }> undef, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %p0 = alloca [3 x i32], align 16, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p1 = getelementptr [64 x i32], ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(5) %p0, align 16
  %p2 = addrspacecast ptr addrspace(5) %p0 to ptr
  %ld0 = load atomic i32, ptr %p2 syncscope("workgroup") acquire, align 4
  %p3 = addrspacecast ptr addrspace(5) %p0 to ptr
  %p4 = addrspacecast ptr addrspace(3) getelementptr inbounds (<{ [4 x i8], [1536 x i16] }>, ptr addrspace(3) @lds1, i32 0, i32 1) to ptr
  %cmp0 = icmp slt i32 %ld0, 0
  %p5 = select i1 %cmp0, ptr %p3, ptr %p4
  %ld1 = load <2 x i16>, ptr %p5, align 2
  %p6 = addrspacecast ptr addrspace(5) %p0 to ptr
  %and = and i32 %ld0, 1
  %p7 = getelementptr i32, ptr addrspace(5) %p0, i32 %and
  %p8 = addrspacecast ptr addrspace(5) %p7 to ptr
  %cmp1 = icmp ne i32 %id, 0
  %p9 = select i1 %cmp1, ptr %p6, ptr %p8
  %bitcast = bitcast <2 x i16> %ld1 to i32
  store atomic i32 %bitcast, ptr %p9 syncscope("workgroup") monotonic, align 4
  store i32 %ld0, ptr addrspace(1) %p1, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
