; what: LDS lowering drops the alias scope of a load into LDS, which is then never waited for.
; source: no report found
; found: campaign
; mcpu: gfx900
; flags: -O3
; workgroup: 1
; seed: 48725
; strict: yes
; bad: 22 triton:3.9.0
; good:
; pass: none
; symptom: missing-wait
; rule: lds-before-load
; evidence: No s_waitcnt stands between the first buffer_load_dword lds and the ds_write_b16 to its bytes. After amdgpu-lower-module-lds the loads have only !noalias.

target triple = "amdgcn-amd-amdhsa"

@tile3 = internal addrspace(3) global [128 x i32] undef, align 16
@tile4 = internal addrspace(3) global [128 x i32] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %in) {
entry:
  %p = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 1060, i32 159744)
  call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %p, ptr addrspace(3) @tile3, i32 4, i32 0, i32 0, i32 0, i32 1), !alias.scope !3
  call void @llvm.amdgcn.raw.buffer.load.lds(<4 x i32> zeroinitializer, ptr addrspace(3) @tile4, i32 4, i32 0, i32 0, i32 0, i32 0), !alias.scope !5
  store i16 0, ptr addrspace(3) @tile3, align 2
  ret void
}

declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1), i16, i64, i32)
declare void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8), ptr addrspace(3), i32, i32, i32, i32, i32)
declare void @llvm.amdgcn.raw.buffer.load.lds(<4 x i32>, ptr addrspace(3), i32, i32, i32, i32, i32)

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = !{!1}
!5 = !{!2}
