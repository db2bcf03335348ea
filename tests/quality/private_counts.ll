; A small array with an index that differs between lanes.
; launch: --grid 2 --block 64 i32:12 out:i32:128

define amdgpu_kernel void @private_counts(i32 %n, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %cmp13 = icmp sgt i32 %n, 0
  br i1 %cmp13, label %for.body.lr.ph, label %entry.for.cond.cleanup_crit_edge
entry.for.cond.cleanup_crit_edge:
  %.pre = call i32 @llvm.amdgcn.workitem.id.x()
  %.pre16 = call i32 @llvm.amdgcn.workgroup.id.x()
  %.pre18 = shl nsw i32 %.pre16, 6
  %.pre19 = add nsw i32 %.pre18, %.pre
  br label %for.cond.cleanup
for.body.lr.ph:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  br label %for.body
for.cond.cleanup:
  %add7.pre-phi = phi i32 [ %.pre19, %entry.for.cond.cleanup_crit_edge ], [ %add, %for.body ]
  %.pre-phi = phi i32 [ %.pre, %entry.for.cond.cleanup_crit_edge ], [ %1, %for.body ]
  %promotealloca.lcssa = phi <8 x i32> [ zeroinitializer, %entry.for.cond.cleanup_crit_edge ], [ %4, %for.body ]
  %and3 = and i32 %.pre-phi, 7
  %2 = extractelement <8 x i32> %promotealloca.lcssa, i32 %and3
  %idxprom8 = sext i32 %add7.pre-phi to i64
  %arrayidx9 = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %idxprom8
  store i32 %2, ptr addrspace(1) %arrayidx9, align 4
  ret void
for.body:
  %k.015 = phi i32 [ 0, %for.body.lr.ph ], [ %inc2, %for.body ]
  %promotealloca14 = phi <8 x i32> [ zeroinitializer, %for.body.lr.ph ], [ %4, %for.body ]
  %add1 = add nsw i32 %add, %k.015
  %mul.i = mul i32 %add1, -1640531535
  %shr.i = lshr i32 %mul.i, 15
  %xor.i = xor i32 %shr.i, %mul.i
  %and = and i32 %xor.i, 7
  %3 = extractelement <8 x i32> %promotealloca14, i32 %and
  %inc = add nsw i32 %3, 1
  %4 = insertelement <8 x i32> %promotealloca14, i32 %inc, i32 %and
  %inc2 = add nuw nsw i32 %k.015, 1
  %exitcond.not = icmp eq i32 %inc2, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
