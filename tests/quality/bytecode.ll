; A switch on a uniform code, in a loop.
; launch: --grid 2 --block 64 i32:8 in:i32:0,1,2,3,4,3,1,0 out:i32:128

define amdgpu_kernel void @bytecode(i32 %n, ptr addrspace(1) noalias readonly %code, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %cmp24 = icmp sgt i32 %n, 0
  %idxprom8 = sext i32 %add to i64
  br i1 %cmp24, label %for.body.lr.ph, label %for.cond.cleanup
for.body.lr.ph:
  %arrayidx9 = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %idxprom8
  br label %for.body
for.cond.cleanup:
  %v.0.lcssa = phi i32 [ %add, %entry ], [ %v.1, %for.inc ]
  %arrayidx13 = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %idxprom8
  store i32 %v.0.lcssa, ptr addrspace(1) %arrayidx13, align 4
  ret void
for.body:
  %k.026 = phi i32 [ 0, %for.body.lr.ph ], [ %inc, %for.inc ]
  %v.025 = phi i32 [ %add, %for.body.lr.ph ], [ %v.1, %for.inc ]
  %idxprom = zext nneg i32 %k.026 to i64
  %arrayidx = getelementptr inbounds nuw i32, ptr addrspace(1) %code, i64 %idxprom
  %2 = load i32, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  switch i32 %2, label %sw.default [
    i32 0, label %sw.bb
    i32 1, label %sw.bb2
    i32 2, label %sw.bb4
    i32 3, label %sw.bb5
  ]
sw.bb:
  %add1 = add i32 %k.026, %v.025
  br label %for.inc
sw.bb2:
  %mul3 = mul i32 %v.025, %v.025
  br label %for.inc
sw.bb4:
  %3 = call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %v.025)
  br label %for.inc
sw.bb5:
  %4 = call i32 @llvm.fshl.i32(i32 %v.025, i32 %v.025, i32 7)
  br label %for.inc
sw.default:
  store i32 %v.025, ptr addrspace(1) %arrayidx9, align 4
  br label %for.inc
for.inc:
  %v.1 = phi i32 [ %v.025, %sw.default ], [ %add1, %sw.bb ], [ %mul3, %sw.bb2 ], [ %3, %sw.bb4 ], [ %4, %sw.bb5 ]
  %inc = add nuw nsw i32 %k.026, 1
  %exitcond.not = icmp eq i32 %inc, %n
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
