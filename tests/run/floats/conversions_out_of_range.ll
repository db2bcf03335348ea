; The IR calls these poison. The values are llc's: a byte wraps, 16 unsigned bits stop at zero, and a half saturates.
; run: --block 1 out:u32:4 f32:-3 f64:-4 u16:0x78e2
; expect: 253 252 0 32767
define amdgpu_kernel void @convert(ptr addrspace(1) %out, float %single, double %double, i16 %bits) {
  %half = bitcast i16 %bits to half
  %a = fptoui float %single to i8
  %b = fptoui double %double to i8
  %c = fptoui float %single to i16
  %d = fptosi half %half to i16
  %wide_a = zext i8 %a to i32
  %wide_b = zext i8 %b to i32
  %wide_c = zext i16 %c to i32
  %wide_d = zext i16 %d to i32
  %w = insertelement <4 x i32> poison, i32 %wide_a, i32 0
  %x = insertelement <4 x i32> %w, i32 %wide_b, i32 1
  %y = insertelement <4 x i32> %x, i32 %wide_c, i32 2
  %z = insertelement <4 x i32> %y, i32 %wide_d, i32 3
  store <4 x i32> %z, ptr addrspace(1) %out
  ret void
}
