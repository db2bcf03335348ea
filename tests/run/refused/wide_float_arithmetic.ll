; targets: gfx942
; error: wide_float_arithmetic.ll:4:3: error: computing with `fp128` is not supported
define double @narrow(fp128 %x) {
  %y = fptrunc fp128 %x to double
  ret double %y
}
