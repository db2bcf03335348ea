; A workgroup sums through LDS.
; launch: --block 256 out:f32:256 out:f32:1

@tree_sum.partial = internal unnamed_addr addrspace(3) global [256 x float] undef, align 4

define amdgpu_kernel void @tree_sum(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %idxprom = zext nneg i32 %0 to i64
  %arrayidx = getelementptr inbounds nuw float, ptr addrspace(1) %in, i64 %idxprom
  %1 = load float, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %arrayidx2 = getelementptr inbounds nuw float, ptr addrspace(3) @tree_sum.partial, i32 %0
  store float %1, ptr addrspace(3) %arrayidx2, align 4
  br label %do.body
for.cond.cleanup:
  %tobool8.not = icmp eq i32 %0, 0
  br i1 %tobool8.not, label %if.then9, label %if.end10
do.body:
  %half.014 = phi i32 [ 128, %entry ], [ %shr, %for.inc ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp = icmp samesign ult i32 %0, %half.014
  br i1 %cmp, label %if.then, label %for.inc
if.then:
  %arrayidx4 = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx2, i32 %half.014
  %2 = load float, ptr addrspace(3) %arrayidx4, align 4
  %3 = load float, ptr addrspace(3) %arrayidx2, align 4
  %add7 = fadd contract float %2, %3
  store float %add7, ptr addrspace(3) %arrayidx2, align 4
  br label %for.inc
for.inc:
  %shr = lshr i32 %half.014, 1
  %tobool.not = icmp eq i32 %shr, 0
  br i1 %tobool.not, label %for.cond.cleanup, label %do.body
if.then9:
  %4 = load float, ptr addrspace(3) @tree_sum.partial, align 4
  store float %4, ptr addrspace(1) %out, align 4
  br label %if.end10
if.end10:
  ret void
}
