; Calls, with values that live across them.
; launch: --grid 2 --block 64 out:i32:128

define amdgpu_kernel void @recursion(ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %and = and i32 %0, 3
  %call = call fastcc i32 @count_paths(i32 %and, i32 2)
  %1 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %1, 6
  %add = add nsw i32 %mul, %0
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %idxprom
  store i32 %call, ptr addrspace(1) %arrayidx, align 4
  ret void
}

define internal fastcc i32 @count_paths(i32 range(i32 0, 4) %x, i32 range(i32 0, 3) %y) unnamed_addr noinline {
entry:
  %tobool = icmp ne i32 %x, 0
  %tobool1 = icmp ne i32 %y, 0
  %or.cond = and i1 %tobool, %tobool1
  br i1 %or.cond, label %cond.true, label %common.ret8
common.ret8:
  %common.ret8.op = phi i32 [ %add, %cond.true ], [ 1, %entry ]
  ret i32 %common.ret8.op
cond.true:
  %sub2 = add nsw i32 %y, -1
  %sub = add nsw i32 %x, -1
  %call = call fastcc i32 @count_paths(i32 %sub, i32 %y)
  %call3 = call fastcc i32 @count_paths(i32 %x, i32 %sub2)
  %mul = shl nsw i32 %call3, 1
  %add = add nsw i32 %mul, %call
  br label %common.ret8
}
