; Rows of different lengths, with indirect loads.
; launch: --grid 2 --block 64 out:i32:1024 out:f32:1024 out:f32:1 out:f32:128

define amdgpu_kernel void @sparse_rows(ptr addrspace(1) noalias readonly %columns, ptr addrspace(1) noalias readonly %values, ptr addrspace(1) noalias readonly %x, ptr addrspace(1) noalias writeonly %y) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %mul1 = shl nsw i32 %add, 3
  %mul.i = mul i32 %add, -1640531535
  %shr.i = lshr i32 %mul.i, 15
  %xor.i = xor i32 %shr.i, %mul.i
  %and = and i32 %xor.i, 7
  %add4 = or disjoint i32 %and, %mul1
  %cmp22.not = icmp eq i32 %and, 0
  br i1 %cmp22.not, label %for.cond.cleanup, label %for.body
for.cond.cleanup:
  %s.0.lcssa = phi float [ 0.000000e+00, %entry ], [ %add13, %for.body ]
  %idxprom16 = sext i32 %add to i64
  %arrayidx17 = getelementptr inbounds float, ptr addrspace(1) %y, i64 %idxprom16
  store float %s.0.lcssa, ptr addrspace(1) %arrayidx17, align 4
  ret void
for.body:
  %k.024 = phi i32 [ %inc, %for.body ], [ %mul1, %entry ]
  %s.023 = phi float [ %add13, %for.body ], [ 0.000000e+00, %entry ]
  %idxprom = sext i32 %k.024 to i64
  %arrayidx = getelementptr inbounds float, ptr addrspace(1) %values, i64 %idxprom
  %2 = load float, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %arrayidx9 = getelementptr inbounds i32, ptr addrspace(1) %columns, i64 %idxprom
  %3 = load i32, ptr addrspace(1) %arrayidx9, align 4, !amdgpu.noclobber !{}
  %idxprom10 = sext i32 %3 to i64
  %arrayidx11 = getelementptr inbounds float, ptr addrspace(1) %x, i64 %idxprom10
  %4 = load float, ptr addrspace(1) %arrayidx11, align 4, !amdgpu.noclobber !{}
  %mul12 = fmul contract float %2, %4
  %add13 = fadd contract float %s.023, %mul12
  %inc = add nsw i32 %k.024, 1
  %cmp = icmp slt i32 %inc, %add4
  br i1 %cmp, label %for.body, label %for.cond.cleanup
}
