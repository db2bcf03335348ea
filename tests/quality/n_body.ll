; Forces from uniform positions, with a reciprocal root.
; launch: --grid 2 --block 64 i32:16 out:f32:512 out:f32:512

define amdgpu_kernel void @n_body(i32 %n, ptr addrspace(1) noalias readonly %bodies, ptr addrspace(1) noalias writeonly %forces) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds <4 x float>, ptr addrspace(1) %bodies, i64 %idxprom
  %2 = load <4 x float>, ptr addrspace(1) %arrayidx, align 16, !amdgpu.noclobber !{}
  %cmp34 = icmp sgt i32 %n, 0
  br i1 %cmp34, label %for.body, label %for.cond.cleanup
for.cond.cleanup:
  %sum.0.lcssa = phi <4 x float> [ zeroinitializer, %entry ], [ %add15, %for.body ]
  %arrayidx19 = getelementptr inbounds <4 x float>, ptr addrspace(1) %forces, i64 %idxprom
  store <4 x float> %sum.0.lcssa, ptr addrspace(1) %arrayidx19, align 16
  ret void
for.body:
  %sum.036 = phi <4 x float> [ %add15, %for.body ], [ zeroinitializer, %entry ]
  %k.035 = phi i32 [ %inc, %for.body ], [ 0, %entry ]
  %idxprom1 = zext nneg i32 %k.035 to i64
  %arrayidx2 = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %bodies, i64 %idxprom1
  %3 = load <4 x float>, ptr addrspace(1) %arrayidx2, align 16, !amdgpu.noclobber !{}
  %sub = fsub contract <4 x float> %3, %2
  %4 = extractelement <4 x float> %sub, i64 0
  %mul3 = fmul contract float %4, %4
  %5 = extractelement <4 x float> %sub, i64 1
  %mul4 = fmul contract float %5, %5
  %add5 = fadd contract float %mul3, %mul4
  %6 = extractelement <4 x float> %sub, i64 2
  %mul6 = fmul contract float %6, %6
  %add7 = fadd contract float %mul6, %add5
  %add8 = fadd contract float %add7, 0x3F847AE140000000
  %7 = call contract float @llvm.amdgcn.rsq.f32(float %add8)
  %mul9 = fmul contract float %7, %7
  %mul10 = fmul contract float %7, %mul9
  %8 = extractelement <4 x float> %3, i64 3
  %mul13 = fmul contract float %8, %mul10
  %splat.splatinsert = insertelement <4 x float> poison, float %mul13, i64 0
  %splat.splat = shufflevector <4 x float> %splat.splatinsert, <4 x float> poison, <4 x i32> zeroinitializer
  %mul14 = fmul contract <4 x float> %sub, %splat.splat
  %add15 = fadd contract <4 x float> %sum.036, %mul14
  %inc = add nuw nsw i32 %k.035, 1
  %exitcond.not = icmp eq i32 %inc, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
