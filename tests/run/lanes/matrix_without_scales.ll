; Two scales that are the constant zero mean no scaling. Each fp8 input is 1.0, and there are 128 products in a sum.
; targets: gfx950
; run: --block 64 out:f32:64
; expect: 128*64
define amdgpu_kernel void @ones(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %sums = call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4.v8i32.v8i32(<8 x i32> splat (i32 943208504),
      <8 x i32> splat (i32 943208504), <4 x float> zeroinitializer, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0)
  %sum = extractelement <4 x float> %sums, i32 0
  %to = getelementptr float, ptr addrspace(1) %out, i32 %lane
  store float %sum, ptr addrspace(1) %to
  ret void
}
