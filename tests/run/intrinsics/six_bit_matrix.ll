; With no scales, 6-bit inputs accumulate in place at their own size. Each input is 1.0, and there are 128 products in a sum.
; targets: gfx950
; run: --block 64 out:f32:1
; expect: 256
define amdgpu_kernel void @ones(ptr addrspace(1) %out) {
  %ones = bitcast <32 x i6> splat (i6 8) to <6 x i32>
  %once = call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4(<6 x i32> %ones, <6 x i32> %ones,
      <4 x float> zeroinitializer, i32 2, i32 2, i32 0, i32 0, i32 0, i32 0)
  %twice = call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4(<6 x i32> %ones, <6 x i32> %ones,
      <4 x float> %once, i32 2, i32 2, i32 0, i32 0, i32 0, i32 0)
  %sum = extractelement <4 x float> %twice, i32 0
  store float %sum, ptr addrspace(1) %out
  ret void
}
