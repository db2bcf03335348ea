; A 16 by 16 tile turns round in LDS.
; launch: --block 256 i32:16 out:f32:256 out:f32:256

@transpose.tile = internal unnamed_addr addrspace(3) global [16 x [17 x float]] undef, align 4

define amdgpu_kernel void @transpose(i32 %stride, ptr addrspace(1) noalias readonly %in, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %and = and i32 %0, 15
  %shr = lshr i32 %0, 4
  %mul = mul nsw i32 %stride, %shr
  %add = add nsw i32 %mul, %and
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds float, ptr addrspace(1) %in, i64 %idxprom
  %1 = load float, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %arrayidx2 = getelementptr inbounds nuw [17 x float], ptr addrspace(3) @transpose.tile, i32 %shr
  %arrayidx4 = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx2, i32 %and
  store float %1, ptr addrspace(3) %arrayidx4, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %arrayidx6 = getelementptr inbounds nuw [17 x float], ptr addrspace(3) @transpose.tile, i32 %and
  %arrayidx8 = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx6, i32 %shr
  %2 = load float, ptr addrspace(3) %arrayidx8, align 4
  %arrayidx12 = getelementptr inbounds float, ptr addrspace(1) %out, i64 %idxprom
  store float %2, ptr addrspace(1) %arrayidx12, align 4
  ret void
}
