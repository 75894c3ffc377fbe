; what: A uniform 64-bit xnor whose operands are both in vector registers is split around a scalar not.
; source: no report found
; found: campaign
; mcpu: gfx900
; flags:
; workgroup: 1
; bad: 17 18 19 20 21
; good: 15 16
; pass: none
; symptom: bad-access
; rule: illegal-operand
; evidence: s_not_b64 s[2:3], v[0:1], which llc marks as invalid but exits 0. LLVM 22 stops with "Illegal instruction detected".

target triple = "amdgcn-amd-amdhsa"

@word = internal addrspace(3) global i32 undef, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  store i32 1, ptr addrspace(3) @word
  %x = load volatile i32, ptr addrspace(3) @word
  %signed = sext i32 %x to i64
  %unsigned = zext i32 %x to i64
  %inverted = xor i64 %unsigned, -1
  %r = xor i64 %signed, %inverted
  store i64 %r, ptr addrspace(1) %out
  ret void
}
