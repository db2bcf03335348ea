; RUN: wavec compile %s --cpu gfx950 --stop-after=machine-scheduler | grep -o "V_EXP\|V_MFMA" | uniq | wavec check %s
; All exponentials are ready once the maximum is, but each waits for the product that reads it. So the later ones run
; beside the earlier products.

; CHECK:      V_EXP
; CHECK-NEXT: V_MFMA
; CHECK-NEXT: V_EXP
; CHECK-NEXT: V_MFMA
; CHECK-NEXT: V_EXP
; CHECK-NEXT: V_MFMA

define amdgpu_kernel void @weigh() "denormal-fp-math-f32"="preserve-sign" "amdgpu-flat-work-group-size"="256,256" {
  %scores = call <32 x float> asm sideeffect "", "=v"()
  %values = call <8 x half> asm sideeffect "", "=v"()
  %old = call <16 x float> asm sideeffect "", "=v"()
  %earlier = call float asm sideeffect "", "=v"()
  %maximum = call nnan float @llvm.vector.reduce.fmax(<32 x float> %scores)
  %first = insertelement <32 x float> poison, float %maximum, i32 0
  %splat = shufflevector <32 x float> %first, <32 x float> poison, <32 x i32> zeroinitializer
  %shifted = fsub <32 x float> %scores, %splat
  %powers = call <32 x float> @llvm.exp2(<32 x float> %shifted)
  %weights = fptrunc <32 x float> %powers to <32 x half>
  %drop = fsub float %earlier, %maximum
  %scale = call float @llvm.exp2(float %drop)
  %one = insertelement <16 x float> poison, float %scale, i32 0
  %scales = shufflevector <16 x float> %one, <16 x float> poison, <16 x i32> zeroinitializer
  %rescaled = fmul <16 x float> %old, %scales
  %slice0 = call <8 x half> @llvm.vector.extract(<32 x half> %weights, i64 0)
  %sum0 = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x16.f16(<8 x half> %values, <8 x half> %slice0, <16 x float> %rescaled, i32 0, i32 0, i32 0)
  %slice1 = call <8 x half> @llvm.vector.extract(<32 x half> %weights, i64 8)
  %sum1 = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x16.f16(<8 x half> %values, <8 x half> %slice1, <16 x float> %sum0, i32 0, i32 0, i32 0)
  %slice2 = call <8 x half> @llvm.vector.extract(<32 x half> %weights, i64 16)
  %sum2 = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x16.f16(<8 x half> %values, <8 x half> %slice2, <16 x float> %sum1, i32 0, i32 0, i32 0)
  %slice3 = call <8 x half> @llvm.vector.extract(<32 x half> %weights, i64 24)
  %sum3 = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x16.f16(<8 x half> %values, <8 x half> %slice3, <16 x float> %sum2, i32 0, i32 0, i32 0)
  call void asm sideeffect "", "v"(<16 x float> %sum3)
  ret void
}
