; The descriptor arrives in s0 to s3, the index in v0 and the value in v1.
; targets: gfx900 gfx1030 gfx1100
; asm: buffer_store_format_x v1, v0, s[
; asm: .amdgpu_pal_metadata
; asm: .entry_point_symbol: store_one
; asm-not: .amdhsa_kernel
target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @store_one(<4 x i32> inreg %buffer, i32 %index, float %value) {
  call void @llvm.amdgcn.struct.buffer.store.format.f32(float %value, <4 x i32> %buffer, i32 %index, i32 0, i32 0, i32 0)
  ret void
}
