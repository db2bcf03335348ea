; Five neighbours, clamped at the edges.
; launch: --grid 2 --block 64 i32:16 i32:8 out:f32:128 out:f32:128

define amdgpu_kernel void @stencil(i32 %w, i32 %h, ptr addrspace(1) noalias readonly %in, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %div = sdiv i32 %add, %w
  %2 = mul i32 %div, %w
  %rem.decomposed = sub i32 %add, %2
  %cond = call i32 @llvm.usub.sat.i32(i32 %rem.decomposed, i32 1)
  %sub3 = add nsw i32 %w, -1
  %cmp = icmp slt i32 %rem.decomposed, %sub3
  %add5 = zext i1 %cmp to i32
  %cond8 = add nsw i32 %rem.decomposed, %add5
  %cond14 = call i32 @llvm.usub.sat.i32(i32 %div, i32 1)
  %sub15 = add nsw i32 %h, -1
  %cmp16 = icmp slt i32 %div, %sub15
  %add18 = zext i1 %cmp16 to i32
  %cond21 = add nsw i32 %div, %add18
  %mul22 = mul nsw i32 %div, %w
  %add23 = add nsw i32 %mul22, %cond
  %idxprom = sext i32 %add23 to i64
  %arrayidx = getelementptr inbounds float, ptr addrspace(1) %in, i64 %idxprom
  %3 = load float, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %add25 = add nsw i32 %cond8, %mul22
  %idxprom26 = sext i32 %add25 to i64
  %arrayidx27 = getelementptr inbounds float, ptr addrspace(1) %in, i64 %idxprom26
  %4 = load float, ptr addrspace(1) %arrayidx27, align 4, !amdgpu.noclobber !{}
  %add28 = fadd contract float %3, %4
  %mul29 = mul nsw i32 %cond14, %w
  %add30 = add nsw i32 %mul29, %rem.decomposed
  %idxprom31 = sext i32 %add30 to i64
  %arrayidx32 = getelementptr inbounds float, ptr addrspace(1) %in, i64 %idxprom31
  %5 = load float, ptr addrspace(1) %arrayidx32, align 4, !amdgpu.noclobber !{}
  %add33 = fadd contract float %add28, %5
  %mul34 = mul nsw i32 %cond21, %w
  %add35 = add nsw i32 %mul34, %rem.decomposed
  %idxprom36 = sext i32 %add35 to i64
  %arrayidx37 = getelementptr inbounds float, ptr addrspace(1) %in, i64 %idxprom36
  %6 = load float, ptr addrspace(1) %arrayidx37, align 4, !amdgpu.noclobber !{}
  %add38 = fadd contract float %add33, %6
  %mul39 = fmul contract float %add38, 2.500000e-01
  %idxprom42 = sext i32 %add to i64
  %arrayidx43 = getelementptr inbounds float, ptr addrspace(1) %in, i64 %idxprom42
  %7 = load float, ptr addrspace(1) %arrayidx43, align 4, !amdgpu.noclobber !{}
  %sub44 = fsub contract float %mul39, %7
  %arrayidx48 = getelementptr inbounds float, ptr addrspace(1) %out, i64 %idxprom42
  store float %sub44, ptr addrspace(1) %arrayidx48, align 4
  ret void
}
