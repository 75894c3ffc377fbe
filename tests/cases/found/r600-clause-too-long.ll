; what: Cayman's four-slot instructions are counted without their literals, so an ALU clause outgrows its 128 slots.
; source: https://github.com/llvm/llvm-project/issues/54942
; mcpu: cayman
; flags:
; workgroup: 64
; bad: 15 16 17 18 19 20 21 22
; good:
; pass: none
; symptom: clause
; rule: clause-too-long
; evidence: `ALU 134`, which the 7-bit count cannot encode. With assertions: ALU clause is too big.

target triple = "r600--"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
entry:
  %id = call i32 @llvm.r600.read.tidig.x()
  %pin = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %pout = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %x = load i32, ptr addrspace(1) %pin, align 4
  %m0 = mul i32 %x, 1234567
  %x0 = xor i32 %m0, %x
  %m1 = mul i32 %x0, 1234567
  %x1 = xor i32 %m1, %x
  %m2 = mul i32 %x1, 1234567
  %x2 = xor i32 %m2, %x
  %m3 = mul i32 %x2, 1234567
  %x3 = xor i32 %m3, %x
  %m4 = mul i32 %x3, 1234567
  %x4 = xor i32 %m4, %x
  %m5 = mul i32 %x4, 1234567
  %x5 = xor i32 %m5, %x
  %m6 = mul i32 %x5, 1234567
  %x6 = xor i32 %m6, %x
  %m7 = mul i32 %x6, 1234567
  %x7 = xor i32 %m7, %x
  %m8 = mul i32 %x7, 1234567
  %x8 = xor i32 %m8, %x
  %m9 = mul i32 %x8, 1234567
  %x9 = xor i32 %m9, %x
  %m10 = mul i32 %x9, 1234567
  %x10 = xor i32 %m10, %x
  %m11 = mul i32 %x10, 1234567
  %x11 = xor i32 %m11, %x
  %m12 = mul i32 %x11, 1234567
  %x12 = xor i32 %m12, %x
  %m13 = mul i32 %x12, 1234567
  %x13 = xor i32 %m13, %x
  %m14 = mul i32 %x13, 1234567
  %x14 = xor i32 %m14, %x
  %m15 = mul i32 %x14, 1234567
  %x15 = xor i32 %m15, %x
  %m16 = mul i32 %x15, 1234567
  %x16 = xor i32 %m16, %x
  %m17 = mul i32 %x16, 1234567
  %x17 = xor i32 %m17, %x
  %m18 = mul i32 %x17, 1234567
  %x18 = xor i32 %m18, %x
  %m19 = mul i32 %x18, 1234567
  %x19 = xor i32 %m19, %x
  %m20 = mul i32 %x19, 1234567
  %x20 = xor i32 %m20, %x
  %m21 = mul i32 %x20, 1234567
  %x21 = xor i32 %m21, %x
  store i32 %x21, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.r600.read.tidig.x()
