; An inclusive scan through LDS.
; launch: --block 128 out:i32:128 out:i32:128

@prefix_sum.sums = internal unnamed_addr addrspace(3) global [128 x i32] undef, align 4

define amdgpu_kernel void @prefix_sum(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %idxprom = zext nneg i32 %0 to i64
  %arrayidx = getelementptr inbounds nuw i32, ptr addrspace(1) %in, i64 %idxprom
  %1 = load i32, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %arrayidx2 = getelementptr inbounds nuw i32, ptr addrspace(3) @prefix_sum.sums, i32 %0
  br label %for.body
for.cond.cleanup:
  %arrayidx10 = getelementptr inbounds nuw i32, ptr addrspace(1) %out, i64 %idxprom
  store i32 %v.1, ptr addrspace(1) %arrayidx10, align 4
  ret void
for.body:
  %d.017 = phi i32 [ 1, %entry ], [ %mul, %do.body6 ]
  %v.016 = phi i32 [ %1, %entry ], [ %v.1, %do.body6 ]
  store i32 %v.016, ptr addrspace(3) %arrayidx2, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %cmp3.not = icmp samesign ult i32 %0, %d.017
  br i1 %cmp3.not, label %do.body6, label %if.then
if.then:
  %sub = sub nuw nsw i32 %0, %d.017
  %arrayidx5 = getelementptr inbounds nuw i32, ptr addrspace(3) @prefix_sum.sums, i32 %sub
  %2 = load i32, ptr addrspace(3) %arrayidx5, align 4
  %add = add nsw i32 %2, %v.016
  br label %do.body6
do.body6:
  %v.1 = phi i32 [ %add, %if.then ], [ %v.016, %for.body ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %mul = shl nuw nsw i32 %d.017, 1
  %cmp = icmp samesign ult i32 %d.017, 64
  br i1 %cmp, label %for.body, label %for.cond.cleanup
}
