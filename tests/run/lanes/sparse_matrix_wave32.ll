; Each half of the wave holds half of k.
; Each lane stores a weighted sum of its results.
; targets: gfx1201
; run: --block 32 out:i32:32
; expect: -189876 -214945 -22349 471389 451455 417656 -73100 -263131 -273993 114868 -202635 -480867 317190 -169084 -121613 -501938
; expect: -347184 -278010 -87228 213207 291843 536155 -168904 50642 -640479 -8655 -90342 306215 610725 -41590 -133058 -252806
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
  %short = trunc i32 %index to i16
  %d = call <8 x i32> @llvm.amdgcn.swmmac.i32.16x16x32.iu8(i1 true, <2 x i32> %a, i1 true, <4 x i32> %b,
      <8 x i32> splat (i32 7), i16 %short, i1 false)
  %weighted = mul <8 x i32> %d, <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8>
  %sum = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %weighted)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %to
  ret void
}
