; targets: gfx900 gfx942
; error: in the inline assembly `v_add_f32_e64`: it reads more scalars than the constant bus carries
define float @sum(float inreg %x, float inreg %y) {
  %result = call float asm "v_add_f32_e64 $0, $1, $2", "=v,{s20},{s21}"(float %x, float %y)
  ret float %result
}
