; The emulator does not run these, so only the instructions are checked.
; targets: gfx1250
; asm: v_swmmac_f32_16x16x64_f16
; asm: v_swmmac_i32_16x16x128_iu8
; asm: neg_lo:[0,1,0]
define <8 x float> @halves(<8 x float> %c, <16 x half> %a, <32 x half> %b, i32 %places) {
  %d = call <8 x float> @llvm.amdgcn.swmmac.f32.16x16x64.f16(i1 false, <16 x half> %a, i1 false, <32 x half> %b,
      <8 x float> %c, i32 %places, i1 false, i1 false)
  ret <8 x float> %d
}

define <8 x i32> @bytes(<8 x i32> %c, <8 x i32> %a, <16 x i32> %b, i64 %places) {
  %d = call <8 x i32> @llvm.amdgcn.swmmac.i32.16x16x128.iu8(i1 false, <8 x i32> %a, i1 true, <16 x i32> %b,
      <8 x i32> %c, i64 %places, i1 false, i1 false, i1 false)
  ret <8 x i32> %d
}
