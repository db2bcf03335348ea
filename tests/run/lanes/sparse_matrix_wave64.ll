; Four-bit A fills half of the wave, and B all of it.
; Each lane stores a weighted sum of its results.
; targets: gfx1201
; options: --features +wavefrontsize64
; run: --block 64 out:i32:64
; expect: -293 547 -107 54 122 33 331 -215 -96 -390 83 369 -332 149 109 444
; expect: 377 -568 81 -89 692 256 63 792 583 875 364 448 306 238 64 -573
; expect: -93 -306 354 281 341 74 63 211 300 591 535 519 568 103 -236 -576
; expect: -457 417 135 293 -164 153 -324 -504 -708 71 822 -156 723 938 67 -108
define amdgpu_kernel void @sparse(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %seed = shl i32 %lane, 5
  %seeds = bitcast i32 %seed to <1 x i32>
  %a.seed = add i32 %seed, 1
  %a = mul i32 %a.seed, 2654435761
  %b.seed = add i32 %seed, 2
  %b = mul i32 %b.seed, 2654435761
  %turn = shl i32 %lane, 2
  %index = call i32 @llvm.fshl.i32(i32 1221189197, i32 1221189197, i32 %turn)
  %short = trunc i32 %index to i16
  %d = call <4 x i32> @llvm.amdgcn.swmmac.i32.16x16x32.iu4(i1 true, i32 %a, i1 true, i32 %b,
      <4 x i32> splat (i32 7), i16 %short, i1 false)
  %weighted = mul <4 x i32> %d, <i32 1, i32 2, i32 3, i32 4>
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %weighted)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %to
  ret void
}
