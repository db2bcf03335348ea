; `abid` picks the upper half of the index register.
; Each lane stores a weighted sum of its results.
; targets: gfx942 gfx950
; run: --block 64 out:i32:64
; expect: 33435 105135 346425 -52838 -221789 -332219 -124957 55543 -202252 87263 16537 -50422 116013 -55913 -322355 48077
; expect: 542386 -254329 -362294 -273129 -62200 -48564 291326 269710 280168 160748 -16786 -211378 -177196 -34728 397130 205543
; expect: -128836 -158543 -159565 -9453 -156195 10996 412509 37820 -53373 172744 9664 369643 63006 43089 -139878 -32624
; expect: -53004 -14596 69039 -65363 -50291 14280 -68751 23066 -73940 -195788 98526 169317 63092 145445 -199776 43887
define amdgpu_kernel void @sparse(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %seed = shl i32 %lane, 5
  %seeds = bitcast i32 %seed to <1 x i32>
  %a.lanes = shufflevector <1 x i32> %seeds, <1 x i32> poison, <2 x i32> zeroinitializer
  %a.seeds = add <2 x i32> %a.lanes, <i32 1, i32 2>
  %a = mul <2 x i32> %a.seeds, splat (i32 2654435761)
  %b.lanes = shufflevector <1 x i32> %seeds, <1 x i32> poison, <4 x i32> zeroinitializer
  %b.seeds = add <4 x i32> %b.lanes, <i32 3, i32 4, i32 5, i32 6>
  %b = mul <4 x i32> %b.seeds, splat (i32 2654435761)
  %turn = shl i32 %lane, 2
  %index = call i32 @llvm.fshl.i32(i32 1221189197, i32 1221189197, i32 %turn)
  %d = call <4 x i32> @llvm.amdgcn.smfmac.i32.16x16x64.i8(<2 x i32> %a, <4 x i32> %b, <4 x i32> splat (i32 7),
      i32 %index, i32 0, i32 1)
  %weighted = mul <4 x i32> %d, <i32 1, i32 2, i32 3, i32 4>
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %weighted)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %to
  ret void
}
