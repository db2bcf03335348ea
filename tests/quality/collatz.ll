; 64-bit arithmetic under a branch, in a loop.
; launch: --grid 2 --block 64 out:i32:128

define amdgpu_kernel void @collatz(ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %cmp.not11 = icmp eq i32 %add, 0
  br i1 %cmp.not11, label %while.end, label %while.body.preheader
while.body.preheader:
  %add1 = add nsw i32 %add, 1
  %conv = sext i32 %add1 to i64
  br label %while.body
while.body:
  %steps.013 = phi i32 [ %inc, %cond.end ], [ 0, %while.body.preheader ]
  %n.012 = phi i64 [ %cond, %cond.end ], [ %conv, %while.body.preheader ]
  %and = and i64 %n.012, 1
  %tobool.not = icmp eq i64 %and, 0
  br i1 %tobool.not, label %cond.false, label %cond.true
cond.true:
  %mul3 = mul i64 %n.012, 3
  %add4 = add i64 %mul3, 1
  br label %cond.end
cond.false:
  %shr = lshr exact i64 %n.012, 1
  br label %cond.end
cond.end:
  %cond = phi i64 [ %add4, %cond.true ], [ %shr, %cond.false ]
  %inc = add nuw nsw i32 %steps.013, 1
  %cmp.not = icmp eq i64 %cond, 1
  br i1 %cmp.not, label %while.end, label %while.body
while.end:
  %steps.0.lcssa = phi i32 [ 0, %entry ], [ %inc, %cond.end ]
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %idxprom
  store i32 %steps.0.lcssa, ptr addrspace(1) %arrayidx, align 4
  ret void
}
