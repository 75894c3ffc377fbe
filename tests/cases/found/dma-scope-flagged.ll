; what: The cause of dma-scope-dropped, with main's form of a domain of scopes.
; source: no report found
; found: campaign
; mcpu: gfx942
; workgroup: 1
; seed: 25264
; strict: yes
; bad: iree:3.14.0
; good:
; pass: none
; symptom: missing-wait
; rule: lds-before-load
; evidence: No s_waitcnt stands between the second buffer_load lds and the ds_write_b16 to its bytes. Without !alias.scope there is one.

target triple = "amdgcn-amd-amdhsa"

@tile3 = internal addrspace(3) global [260 x i32] undef, align 16
@tile5 = internal addrspace(3) global [192 x i32] undef, align 16

define amdgpu_kernel void @k(ptr addrspace(1) %in) {
entry:
  call void @llvm.amdgcn.raw.buffer.load.async.lds(<4 x i32> zeroinitializer, ptr addrspace(3) @tile3, i32 1, i32 0, i32 0, i32 16, i32 2)
  %p0 = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 64, i64 129, i32 159744)
  call void @llvm.amdgcn.struct.ptr.buffer.load.lds(ptr addrspace(8) %p0, ptr addrspace(3) @tile5, i32 4, i32 0, i32 0, i32 0, i32 256, i32 2), !alias.scope !7
  %p1 = getelementptr i32, ptr addrspace(3) @tile5, i32 64
  store i16 0, ptr addrspace(3) %p1, align 4
  ret void
}

declare void @llvm.amdgcn.raw.buffer.load.async.lds(<4 x i32>, ptr addrspace(3), i32, i32, i32, i32, i32)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1), i16, i64, i32)
declare void @llvm.amdgcn.struct.ptr.buffer.load.lds(ptr addrspace(8), ptr addrspace(3), i32, i32, i32, i32, i32, i32)

!0 = distinct !{!0, i1 false}
!1 = distinct !{!1, !0}
!7 = !{!1}
