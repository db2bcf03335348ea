; A product into the high halves keeps the low ones, even where the old tile is still needed: 3, 3 + 16, and 3 again.
; targets: gfx1100
; run: --block 32 u16:0x4200 out:u16:3
; expect: 16896 19648 16896
define amdgpu_kernel void @halves(half %start, ptr addrspace(1) %out) {
  %one = insertelement <16 x half> poison, half %start, i32 0
  %old = shufflevector <16 x half> %one, <16 x half> poison, <16 x i32> zeroinitializer
  %new = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(<16 x half> splat (half 1.0), <16 x half> splat (half 1.0), <16 x half> %old, i1 true)
  %again = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16(<16 x half> splat (half 2.0), <16 x half> splat (half 1.0), <16 x half> %old, i1 true)
  %kept = shufflevector <16 x half> %new, <16 x half> %again, <3 x i32> <i32 0, i32 1, i32 16>
  store <3 x half> %kept, ptr addrspace(1) %out
  ret void
}
