; targets: gfx942
; error: `__ocml_sin_f32` is in ROCm's device libraries: add `--link ocml.bc`
declare float @__ocml_sin_f32(float)

define float @sine(float %x) {
  %y = call float @__ocml_sin_f32(float %x)
  ret float %y
}
