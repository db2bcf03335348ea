; A typed access carries its format in the instruction.
; targets: gfx900 gfx1030
; asm: tbuffer_load_format_xy v
; asm: format:22
; asm: tbuffer_store_format_xy v
; asm: format:29
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @typed(<4 x i32> inreg %descriptor, i32 %index) {
  %pair = call <2 x float> @llvm.amdgcn.struct.tbuffer.load.v2f32(<4 x i32> %descriptor, i32 %index, i32 8, i32 0, i32 22, i32 0)
  call void @llvm.amdgcn.raw.tbuffer.store.v2f32(<2 x float> %pair, <4 x i32> %descriptor, i32 %index, i32 0, i32 29, i32 0)
  ret void
}
