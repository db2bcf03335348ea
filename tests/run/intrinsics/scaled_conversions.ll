; Each conversion reads and writes only its part of a register. A scale of 2 halves on the way in, and doubles on the way out.
; targets: gfx950
; In 4 bits, 1.5 is 3 and 4 is 6. In 8, 1 is 0x38 and 2 is 0x40.
; run: --kernel four_bits --block 1 f32:3 f32:8 u32:0xaabbccdd out:u32:2 out:f32:2
; expect: 2858667229 1667484893  3 8
; run: --kernel eight_bits --block 1 u32:0x40003800 out:u16:2 out:f32:1
; expect: 7 17408  2
; A quarter of the way from 1 to the next number, a seed must be three quarters to round up.
; run: --kernel stochastic --block 1 u32:0xbf000000 out:u32:2
; expect: 14336 1065353216
; run: --kernel stochastic --block 1 u32:0xc0000000 out:u32:2
; expect: 14592 1065418752
; The two sources of 16 come out in turn, and 100 saturates.
; run: --kernel six_bits --block 1 f32:3 f32:100 out:f32:32
; expect: 3 15 -1 0.25 -1 0.25 -1 0.25 -1 0.25 -1 0.25 -1 0.25 -1 0.25 -1 0.25 -1 0.25 -1 0.25 -1 0.25 -1 0.25 -1 0.25 -1 0.25 -1 0.25
define amdgpu_kernel void @four_bits(float %a, float %b, i32 %old, ptr addrspace(1) %bits, ptr addrspace(1) %out) {
  %third = call i32 @llvm.amdgcn.cvt.scalef32.pk.fp4.f32(i32 %old, float %a, float %b, float 2.0, i32 2)
  %fourth = call i32 @llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f16(i32 %third, <2 x half> <half 3.0, half 8.0>, i32 %old, float 2.0, i32 3)
  %low = insertelement <2 x i32> poison, i32 %third, i32 0
  %both = insertelement <2 x i32> %low, i32 %fourth, i32 1
  store <2 x i32> %both, ptr addrspace(1) %bits
  %back = call <2 x float> @llvm.amdgcn.cvt.scalef32.pk.f32.fp4(i32 %third, float 2.0, i32 2)
  store <2 x float> %back, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @eight_bits(i32 %bytes, ptr addrspace(1) %halves, ptr addrspace(1) %out) {
  %pair = call <2 x half> @llvm.amdgcn.cvt.scalef32.f16.fp8(<2 x half> splat (half 0xH0007), i32 %bytes, float 2.0, i32 3, i1 true)
  store <2 x half> %pair, ptr addrspace(1) %halves
  %single = call float @llvm.amdgcn.cvt.scalef32.f32.fp8(i32 %bytes, float 2.0, i32 1)
  store float %single, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @stochastic(i32 %seed, ptr addrspace(1) %out) {
  %byte = call i32 @llvm.amdgcn.cvt.scalef32.sr.fp8.f32(i32 0, float 2.0625, i32 %seed, float 2.0, i32 1)
  store i32 %byte, ptr addrspace(1) %out
  %pair = call <2 x bfloat> @llvm.amdgcn.cvt.sr.bf16.f32(<2 x bfloat> zeroinitializer, float 1.001953125, i32 %seed, i1 true)
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store <2 x bfloat> %pair, ptr addrspace(1) %second
  ret void
}

define amdgpu_kernel void @six_bits(float %a, float %b, ptr addrspace(1) %out) {
  %even = insertelement <16 x float> splat (float -1.0), float %a, i32 0
  %odd = insertelement <16 x float> splat (float 0.25), float %b, i32 0
  %packed = call <6 x i32> @llvm.amdgcn.cvt.scalef32.2xpk16.fp6.f32(<16 x float> %even, <16 x float> %odd, float 2.0)
  %back = call <32 x float> @llvm.amdgcn.cvt.scalef32.pk32.f32.fp6(<6 x i32> %packed, float 2.0)
  store <32 x float> %back, ptr addrspace(1) %out
  ret void
}
