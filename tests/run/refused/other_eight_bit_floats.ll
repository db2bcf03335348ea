; targets: gfx950 gfx1201
; error: was made for gfx942, and `llvm.amdgcn.cvt.f32.fp8` has other 8-bit floats
define float @widen(i32 %bytes) "target-cpu"="gfx942" {
  %wide = call float @llvm.amdgcn.cvt.f32.fp8(i32 %bytes, i32 0)
  ret float %wide
}
