; what: Two doubles are rounded to half by way of float, which rounds twice.
; source: https://github.com/llvm/llvm-project/pull/135659
; mcpu: gfx950
; flags:
; workgroup: 64
; bad: 20
; good: 21 22
; symptom: wrong-output
; evidence: v_cvt_f32_f64 twice, then v_cvt_pk_f16_f32. Each input lies just above a tie, so it must round up; the first step drops the excess and the second rounds down to even.

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %pin = getelementptr inbounds <2 x i64>, ptr addrspace(1) %in, i32 %tid
  %pout = getelementptr inbounds <2 x i64>, ptr addrspace(1) %out, i32 %tid
  %x = load <2 x i64>, ptr addrspace(1) %pin, align 16
  %top = and <2 x i64> %x, splat (i64 4494803534348288)
  %bits = or <2 x i64> %top, splat (i64 4607184617823272961)
  %d = bitcast <2 x i64> %bits to <2 x double>
  %r = fptrunc <2 x double> %d to <2 x half>
  store <2 x half> %r, ptr addrspace(1) %pout, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
