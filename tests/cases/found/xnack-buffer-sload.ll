; what: With XNACK, an s.buffer.load of several words overwrites its own descriptor, and half of it may be replayed.
; found: campaign
; source: no report found
; mcpu: gfx90a
; flags:
; workgroup: 1
; bad: 15 16 17 18 19 20 21 22
; good: -mattr=-xnack
; pass: none
; symptom: clause
; rule: xnack-own-address
; evidence: s_buffer_load_dwordx8 s[0:7], s[0:3], 0x1ff8 is not aligned to its 32 bytes. Rests on an unverified rule.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %ptrtoint = ptrtoint ptr addrspace(1) %in to i64
  %lshr = lshr i64 %ptrtoint, 32
  %trunc0 = trunc i64 %lshr to i32
  %trunc1 = trunc i64 %ptrtoint to i32
  %vec0 = insertelement <4 x i32> <i32 0, i32 0, i32 0, i32 159744>, i32 %trunc1, i32 0
  %vec1 = insertelement <4 x i32> %vec0, i32 %trunc0, i32 1
  %vec2 = insertelement <4 x i32> %vec1, i32 2147483646, i32 2
  %call = call <8 x i32> @llvm.amdgcn.s.buffer.load.v8i32(<4 x i32> %vec2, i32 8184, i32 0)
  store <8 x i32> %call, ptr addrspace(1) %out, align 16
  ret void
}

declare <8 x i32> @llvm.amdgcn.s.buffer.load.v8i32(<4 x i32>, i32, i32)
