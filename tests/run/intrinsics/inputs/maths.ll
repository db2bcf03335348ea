define double @__ocml_sin_f64(double %x) {
  %r = fadd double %x, 100.0
  ret double %r
}

define double @__ocml_cos_f64(double %x) {
  %r = fadd double %x, 200.0
  ret double %r
}

define double @__ocml_pow_f64(double %x, double %y) {
  %r = fsub double %x, %y
  ret double %r
}

define float @__ocml_tan_f32(float %x) {
  %r = fmul float %x, 3.0
  ret float %r
}
