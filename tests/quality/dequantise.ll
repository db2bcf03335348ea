; Four-bit weights become floats.
; launch: --grid 2 --block 64 out:i32:128 out:f32:16 out:f32:1024

define amdgpu_kernel void @dequantise(ptr addrspace(1) noalias readonly %packed, ptr addrspace(1) noalias readonly %scales, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds i32, ptr addrspace(1) %packed, i64 %idxprom
  %2 = load i32, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %shr = ashr i32 %add, 3
  %idxprom3 = sext i32 %shr to i64
  %arrayidx4 = getelementptr inbounds float, ptr addrspace(1) %scales, i64 %idxprom3
  %3 = load float, ptr addrspace(1) %arrayidx4, align 4, !amdgpu.noclobber !{}
  %mul10 = shl nsw i32 %add, 3
  %and = and i32 %2, 15
  %sub = add nsw i32 %and, -8
  %conv = sitofp i32 %sub to float
  %mul7 = fmul contract float %3, %conv
  %idxprom12 = sext i32 %mul10 to i64
  %arrayidx13 = getelementptr inbounds float, ptr addrspace(1) %out, i64 %idxprom12
  store float %mul7, ptr addrspace(1) %arrayidx13, align 4
  %shr6.1 = lshr i32 %2, 4
  %and.1 = and i32 %shr6.1, 15
  %sub.1 = add nsw i32 %and.1, -8
  %conv.1 = sitofp i32 %sub.1 to float
  %mul7.1 = fmul contract float %3, %conv.1
  %4 = sext i32 %mul10 to i64
  %5 = getelementptr float, ptr addrspace(1) %out, i64 %4
  %arrayidx13.1 = getelementptr i8, ptr addrspace(1) %5, i64 4
  store float %mul7.1, ptr addrspace(1) %arrayidx13.1, align 4
  %shr6.2 = lshr i32 %2, 8
  %and.2 = and i32 %shr6.2, 15
  %sub.2 = add nsw i32 %and.2, -8
  %conv.2 = sitofp i32 %sub.2 to float
  %mul7.2 = fmul contract float %3, %conv.2
  %6 = sext i32 %mul10 to i64
  %7 = getelementptr float, ptr addrspace(1) %out, i64 %6
  %arrayidx13.2 = getelementptr i8, ptr addrspace(1) %7, i64 8
  store float %mul7.2, ptr addrspace(1) %arrayidx13.2, align 4
  %shr6.3 = lshr i32 %2, 12
  %and.3 = and i32 %shr6.3, 15
  %sub.3 = add nsw i32 %and.3, -8
  %conv.3 = sitofp i32 %sub.3 to float
  %mul7.3 = fmul contract float %3, %conv.3
  %8 = sext i32 %mul10 to i64
  %9 = getelementptr float, ptr addrspace(1) %out, i64 %8
  %arrayidx13.3 = getelementptr i8, ptr addrspace(1) %9, i64 12
  store float %mul7.3, ptr addrspace(1) %arrayidx13.3, align 4
  %shr6.4 = lshr i32 %2, 16
  %and.4 = and i32 %shr6.4, 15
  %sub.4 = add nsw i32 %and.4, -8
  %conv.4 = sitofp i32 %sub.4 to float
  %mul7.4 = fmul contract float %3, %conv.4
  %10 = sext i32 %mul10 to i64
  %11 = getelementptr float, ptr addrspace(1) %out, i64 %10
  %arrayidx13.4 = getelementptr i8, ptr addrspace(1) %11, i64 16
  store float %mul7.4, ptr addrspace(1) %arrayidx13.4, align 4
  %shr6.5 = lshr i32 %2, 20
  %and.5 = and i32 %shr6.5, 15
  %sub.5 = add nsw i32 %and.5, -8
  %conv.5 = sitofp i32 %sub.5 to float
  %mul7.5 = fmul contract float %3, %conv.5
  %12 = sext i32 %mul10 to i64
  %13 = getelementptr float, ptr addrspace(1) %out, i64 %12
  %arrayidx13.5 = getelementptr i8, ptr addrspace(1) %13, i64 20
  store float %mul7.5, ptr addrspace(1) %arrayidx13.5, align 4
  %shr6.6 = lshr i32 %2, 24
  %and.6 = and i32 %shr6.6, 15
  %sub.6 = add nsw i32 %and.6, -8
  %conv.6 = sitofp i32 %sub.6 to float
  %mul7.6 = fmul contract float %3, %conv.6
  %14 = sext i32 %mul10 to i64
  %15 = getelementptr float, ptr addrspace(1) %out, i64 %14
  %arrayidx13.6 = getelementptr i8, ptr addrspace(1) %15, i64 24
  store float %mul7.6, ptr addrspace(1) %arrayidx13.6, align 4
  %shr6.7 = lshr i32 %2, 28
  %sub.7 = add nsw i32 %shr6.7, -8
  %conv.7 = sitofp i32 %sub.7 to float
  %mul7.7 = fmul contract float %3, %conv.7
  %16 = sext i32 %mul10 to i64
  %17 = getelementptr float, ptr addrspace(1) %out, i64 %16
  %arrayidx13.7 = getelementptr i8, ptr addrspace(1) %17, i64 28
  store float %mul7.7, ptr addrspace(1) %arrayidx13.7, align 4
  ret void
}
