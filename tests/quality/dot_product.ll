; A loop of loads that each lane sums for itself.
; launch: --grid 2 --block 64 i32:1024 out:f32:1024 out:f32:1024 out:f32:128

define amdgpu_kernel void @dot_product(i32 %n, ptr addrspace(1) noalias readonly %a, ptr addrspace(1) noalias readonly %b, ptr addrspace(1) noalias writeonly %sums) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %cmp14 = icmp slt i32 %add, %n
  br i1 %cmp14, label %for.body, label %for.cond.cleanup
for.cond.cleanup:
  %s.0.lcssa = phi float [ 0.000000e+00, %entry ], [ %add4, %for.body ]
  %idxprom8 = sext i32 %add to i64
  %arrayidx9 = getelementptr inbounds float, ptr addrspace(1) %sums, i64 %idxprom8
  store float %s.0.lcssa, ptr addrspace(1) %arrayidx9, align 4
  ret void
for.body:
  %i.016 = phi i32 [ %add5, %for.body ], [ %add, %entry ]
  %s.015 = phi float [ %add4, %for.body ], [ 0.000000e+00, %entry ]
  %idxprom = sext i32 %i.016 to i64
  %arrayidx = getelementptr inbounds float, ptr addrspace(1) %a, i64 %idxprom
  %2 = load float, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %arrayidx2 = getelementptr inbounds float, ptr addrspace(1) %b, i64 %idxprom
  %3 = load float, ptr addrspace(1) %arrayidx2, align 4, !amdgpu.noclobber !{}
  %mul3 = fmul contract float %2, %3
  %add4 = fadd contract float %s.015, %mul3
  %add5 = add nsw i32 %i.016, 128
  %cmp = icmp slt i32 %add5, %n
  br i1 %cmp, label %for.body, label %for.cond.cleanup
}
