; B takes eight registers, of which the last four hold the upper half of k.
; Each lane stores a weighted sum of its results.
; targets: gfx950
; run: --block 64 out:i32:64
; expect: 390710 -43942 39105 -188912 -144163 -475271 -155167 -329826 404644 338774 58590 -173555 83041 176186 305601 -252173
; expect: -201463 507785 -35136 -277624 -233856 16539 438148 -42614 -517248 64692 215325 340061 -230988 -324966 -171069 380302
; expect: 252017 -257391 123721 -1735 164109 -278982 -331813 168074 284488 337719 -29079 -357802 -73896 -356559 82687 -239851
; expect: -54135 315353 -374012 242830 -79269 -253043 13842 -317857 -38122 268960 23301 337977 -16103 130497 -162454 75225
define amdgpu_kernel void @sparse(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %seed = shl i32 %lane, 5
  %seeds = bitcast i32 %seed to <1 x i32>
  %a.lanes = shufflevector <1 x i32> %seeds, <1 x i32> poison, <4 x i32> zeroinitializer
  %a.seeds = add <4 x i32> %a.lanes, <i32 1, i32 2, i32 3, i32 4>
  %a = mul <4 x i32> %a.seeds, splat (i32 2654435761)
  %b.lanes = shufflevector <1 x i32> %seeds, <1 x i32> poison, <8 x i32> zeroinitializer
  %b.seeds = add <8 x i32> %b.lanes, <i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12>
  %b = mul <8 x i32> %b.seeds, splat (i32 2654435761)
  %turn = shl i32 %lane, 2
  %index = call i32 @llvm.fshl.i32(i32 1221189197, i32 1221189197, i32 %turn)
  %d = call <4 x i32> @llvm.amdgcn.smfmac.i32.16x16x128.i8(<4 x i32> %a, <8 x i32> %b, <4 x i32> splat (i32 7),
      i32 %index, i32 0, i32 0)
  %weighted = mul <4 x i32> %d, <i32 1, i32 2, i32 3, i32 4>
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %weighted)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %to
  ret void
}
