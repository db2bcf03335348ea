; Intrinsics of older LLVMs, and those of `strictfp` code, become plain instructions at every level.
; options:
; options: -O0
; run: --block 1 f32:1.5 in:i32:7 out:f32:4
; expect: 0 6 3.75 1
define amdgpu_kernel void @older(float %x, ptr addrspace(1) %counter, ptr addrspace(1) %out) strictfp {
  %before = call i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1) %counter, i32 7, i32 2, i32 0, i1 false)
  %wrapped = load volatile i32, ptr addrspace(1) %counter
  %count = uitofp i32 %wrapped to float
  %scaled = call float @llvm.amdgcn.ldexp.f32(float %x, i32 2)
  %fused = call float @llvm.experimental.constrained.fma.f32(float %x, float %x, float %x, metadata !"round.tonearest", metadata !"fpexcept.strict")
  %one = call float @llvm.convert.from.fp16.f32(i16 15360)
  %a = insertelement <2 x float> poison, float %count, i32 0
  %low = insertelement <2 x float> %a, float %scaled, i32 1
  %b = insertelement <4 x float> poison, float %fused, i32 2
  %high = insertelement <4 x float> %b, float %one, i32 3
  %all = call <4 x float> @llvm.vector.insert.v4f32.v2f32(<4 x float> %high, <2 x float> %low, i64 0)
  store <4 x float> %all, ptr addrspace(1) %out, align 4
  ret void
}
