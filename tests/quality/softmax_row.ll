; Each lane normalises a row, in three passes.
; launch: --block 64 i32:8 out:f32:512 out:f32:512

define amdgpu_kernel void @softmax_row(i32 %n, ptr addrspace(1) noalias readonly %in, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %cmp47 = icmp sgt i32 %n, 0
  br i1 %cmp47, label %for.body.lr.ph, label %for.cond.cleanup18
for.body.lr.ph:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  br label %for.body
for.body6.lr.ph:
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  br label %for.body6
for.body:
  %k.049 = phi i32 [ 0, %for.body.lr.ph ], [ %inc, %for.body ]
  %m.048 = phi float [ 0xFFF0000000000000, %for.body.lr.ph ], [ %3, %for.body ]
  %mul = shl nsw i32 %k.049, 6
  %add = add nuw nsw i32 %mul, %0
  %idxprom = zext nneg i32 %add to i64
  %arrayidx = getelementptr inbounds nuw float, ptr addrspace(1) %in, i64 %idxprom
  %2 = load float, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %3 = call contract float @llvm.maxnum.f32(float %m.048, float %2)
  %inc = add nuw nsw i32 %k.049, 1
  %exitcond.not = icmp eq i32 %inc, %n
  br i1 %exitcond.not, label %for.body6.lr.ph, label %for.body
for.body20.lr.ph:
  %4 = call i32 @llvm.amdgcn.workitem.id.x()
  br label %for.body20
for.body6:
  %k1.052 = phi i32 [ 0, %for.body6.lr.ph ], [ %inc13, %for.body6 ]
  %s.051 = phi float [ 0.000000e+00, %for.body6.lr.ph ], [ %add11, %for.body6 ]
  %mul7 = shl nsw i32 %k1.052, 6
  %add8 = add nuw nsw i32 %mul7, %1
  %idxprom9 = zext nneg i32 %add8 to i64
  %arrayidx10 = getelementptr inbounds nuw float, ptr addrspace(1) %in, i64 %idxprom9
  %5 = load float, ptr addrspace(1) %arrayidx10, align 4, !amdgpu.noclobber !{}
  %sub = fsub contract float %5, %3
  %6 = call contract float @llvm.exp2.f32(float %sub)
  %add11 = fadd contract float %s.051, %6
  %inc13 = add nuw nsw i32 %k1.052, 1
  %exitcond56.not = icmp eq i32 %inc13, %n
  br i1 %exitcond56.not, label %for.body20.lr.ph, label %for.body6
for.cond.cleanup18:
  ret void
for.body20:
  %k15.055 = phi i32 [ 0, %for.body20.lr.ph ], [ %inc31, %for.body20 ]
  %mul21 = shl nsw i32 %k15.055, 6
  %add22 = add nuw nsw i32 %mul21, %4
  %idxprom23 = zext nneg i32 %add22 to i64
  %arrayidx24 = getelementptr inbounds nuw float, ptr addrspace(1) %in, i64 %idxprom23
  %7 = load float, ptr addrspace(1) %arrayidx24, align 4, !amdgpu.noclobber !{}
  %sub25 = fsub contract float %7, %3
  %8 = call contract float @llvm.exp2.f32(float %sub25)
  %div = fdiv contract float %8, %add11
  %arrayidx29 = getelementptr inbounds nuw float, ptr addrspace(1) %out, i64 %idxprom23
  store float %div, ptr addrspace(1) %arrayidx29, align 4
  %inc31 = add nuw nsw i32 %k15.055, 1
  %exitcond57.not = icmp eq i32 %inc31, %n
  br i1 %exitcond57.not, label %for.cond.cleanup18, label %for.body20
}
