; A is 1 in its first 16 rows and 1.5 in the others, and row m has the scale 2^(m % 3). B is 2. Each lane stores a weighted
; sum of its results.
; targets: gfx1250
; options:
; options: --low-vgprs 4
; run: --block 32 out:i32:32
; expect: 117120*16 102912*16
define amdgpu_kernel void @tall(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="32,32" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %step = urem i32 %lane, 3
  %steps = mul i32 %step, u0x01010101
  %scales = add i32 %steps, u0x7f7f7f7f
  %a = shufflevector <8 x i32> splat (i32 u0x22222222), <8 x i32> splat (i32 u0x33333333),
      <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %d = call <16 x float> @llvm.amdgcn.wmma.scale.f32.32x16x128.f4(<16 x i32> %a, <8 x i32> splat (i32 u0x44444444), i16 0,
      <16 x float> zeroinitializer, i32 0, i32 0, i32 %scales, i32 0, i32 0, i32 0, i1 false, i1 false)
  %whole = fptosi <16 x float> %d to <16 x i32>
  %places = call <16 x i32> @llvm.stepvector()
  %weights = add <16 x i32> %places, splat (i32 1)
  %weighted = mul <16 x i32> %whole, %weights
  %sum = call i32 @llvm.vector.reduce.add(<16 x i32> %weighted)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %place
  ret void
}
