; what: A load through a select of two constant tables fetches from global memory and not from the tables.
; source: no report found
; mcpu: redwood
; flags:
; workgroup: 64
; bad: 15 16 17 18 19 20 21 22
; good:
; pass: none
; symptom: bad-access
; rule: outside-buffer
; evidence: The address is @a or @b, but VTX_READ_32 names resource #1; a load straight from a table names #2.

target triple = "r600--"

@a = internal addrspace(4) constant [2 x i32] [i32 1, i32 2]
@b = internal addrspace(4) constant [2 x i32] [i32 3, i32 4]

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  %pin = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %pout = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %x = load i32, ptr addrspace(1) %pin, align 4
  %odd = trunc i32 %x to i1
  %table = select i1 %odd, ptr addrspace(4) @a, ptr addrspace(4) @b
  %i = and i32 %id, 1
  %p = getelementptr i32, ptr addrspace(4) %table, i32 %i
  %r = load i32, ptr addrspace(4) %p, align 4
  store i32 %r, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.r600.read.tidig.x()
