; A loop whose lanes leave at different times.
; launch: --grid 2 --block 64 i32:1000 out:i32:1000 out:i32:128

define amdgpu_kernel void @binary_search(i32 %n, ptr addrspace(1) noalias readonly %keys, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %mul.i = mul i32 %add, -1640531535
  %shr.i = lshr i32 %mul.i, 15
  %xor.i = xor i32 %shr.i, %mul.i
  %rem = urem i32 %xor.i, %n
  br label %while.cond
while.cond:
  %high.0 = phi i32 [ %n, %entry ], [ %high.2, %while.body ]
  %low.0 = phi i32 [ 0, %entry ], [ %low.1, %while.body ]
  %cmp = icmp slt i32 %low.0, %high.0
  br i1 %cmp, label %while.body, label %while.end
while.body:
  %add1 = add nuw nsw i32 %low.0, %high.0
  %shr = lshr i32 %add1, 1
  %idxprom = zext nneg i32 %shr to i64
  %arrayidx = getelementptr inbounds nuw i32, ptr addrspace(1) %keys, i64 %idxprom
  %2 = load i32, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %add2 = add nsw i32 %2, %shr
  %cmp3.not = icmp eq i32 %add2, %rem
  %cmp4 = icmp slt i32 %add2, %rem
  %add6 = add nuw nsw i32 %shr, 1
  %low.1 = select i1 %cmp4, i32 %add6, i32 %low.0
  %.not = icmp sgt i32 %add2, %rem
  %high.2 = select i1 %.not, i32 %shr, i32 %high.0
  br i1 %cmp3.not, label %while.end, label %while.cond
while.end:
  %low.3 = phi i32 [ %shr, %while.body ], [ %low.0, %while.cond ]
  %idxprom11 = sext i32 %add to i64
  %arrayidx12 = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %idxprom11
  store i32 %low.3, ptr addrspace(1) %arrayidx12, align 4
  ret void
}
