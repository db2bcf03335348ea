; Four sums of differences over a window that slides, whole and without the reference's zero. Then a direction's place on a cube.
; run: --block 1 u64:0x0807060504030201 u32:0x01010100 out:u16:4 out:u32:4 f32:-4 out:f32:4
; expect: 7 11 15 19  106 109 112 115  1 2 -1 -8
define amdgpu_kernel void @sums(i64 %window, i32 %reference, ptr addrspace(1) %short, ptr addrspace(1) %long, float %x, ptr addrspace(1) %cube) {
  %whole = call i64 @llvm.amdgcn.qsad.pk.u16.u8(i64 %window, i32 %reference, i64 0)
  store i64 %whole, ptr addrspace(1) %short
  %masked = call <4 x i32> @llvm.amdgcn.mqsad.u32.u8(i64 %window, i32 %reference, <4 x i32> splat (i32 100))
  store <4 x i32> %masked, ptr addrspace(1) %long
  %face = call float @llvm.amdgcn.cubeid(float %x, float 1.0, float 2.0)
  %s = call float @llvm.amdgcn.cubesc(float %x, float 1.0, float 2.0)
  %t = call float @llvm.amdgcn.cubetc(float %x, float 1.0, float 2.0)
  %axis = call float @llvm.amdgcn.cubema(float %x, float 1.0, float 2.0)
  %one = insertelement <4 x float> poison, float %face, i32 0
  %two = insertelement <4 x float> %one, float %s, i32 1
  %three = insertelement <4 x float> %two, float %t, i32 2
  %all = insertelement <4 x float> %three, float %axis, i32 3
  store <4 x float> %all, ptr addrspace(1) %cube
  ret void
}
