; targets: gfx950
; error: operand 2 of `llvm.amdgcn.cvt.f32.fp8` must be below 4
define float @widen(i32 %bytes) {
  %float = call float @llvm.amdgcn.cvt.f32.fp8(i32 %bytes, i32 4)
  ret float %float
}
