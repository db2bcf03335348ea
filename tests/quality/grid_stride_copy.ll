; Each work-item copies every 128th vector.
; launch: --grid 2 --block 64 i32:512 out:f32:2048 out:f32:2048

define amdgpu_kernel void @grid_stride_copy(i32 %n, ptr addrspace(1) noalias readonly %from, ptr addrspace(1) noalias writeonly %to) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %cmp7 = icmp slt i32 %add, %n
  br i1 %cmp7, label %for.body, label %for.cond.cleanup
for.cond.cleanup:
  ret void
for.body:
  %i.08 = phi i32 [ %add3, %for.body ], [ %add, %entry ]
  %idxprom = sext i32 %i.08 to i64
  %arrayidx = getelementptr inbounds <4 x float>, ptr addrspace(1) %from, i64 %idxprom
  %2 = load <4 x float>, ptr addrspace(1) %arrayidx, align 16, !amdgpu.noclobber !{}
  %arrayidx2 = getelementptr inbounds <4 x float>, ptr addrspace(1) %to, i64 %idxprom
  store <4 x float> %2, ptr addrspace(1) %arrayidx2, align 16
  %add3 = add nsw i32 %i.08, 128
  %cmp = icmp slt i32 %add3, %n
  br i1 %cmp, label %for.body, label %for.cond.cleanup
}
