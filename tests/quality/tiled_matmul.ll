; A 16 by 16 tile of a product, through LDS.
; launch: --block 256 i32:64 out:f32:1024 out:f32:1024 out:f32:256

@tiled_matmul.left = internal unnamed_addr addrspace(3) global [16 x [16 x float]] undef, align 4
@tiled_matmul.right = internal unnamed_addr addrspace(3) global [16 x [16 x float]] undef, align 4

define amdgpu_kernel void @tiled_matmul(i32 %depth, ptr addrspace(1) noalias readonly %a, ptr addrspace(1) noalias readonly %b, ptr addrspace(1) noalias writeonly %c) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %and = and i32 %0, 15
  %shr = lshr i32 %0, 4
  %cmp55 = icmp sgt i32 %depth, 0
  br i1 %cmp55, label %for.body.lr.ph, label %for.cond.cleanup
for.body.lr.ph:
  %mul = mul nuw nsw i32 %depth, %shr
  %add = add nuw i32 %mul, %and
  %arrayidx3 = getelementptr inbounds nuw [16 x float], ptr addrspace(3) @tiled_matmul.left, i32 %shr
  %arrayidx5 = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx3, i32 %and
  %arrayidx12 = getelementptr inbounds nuw [16 x float], ptr addrspace(3) @tiled_matmul.right, i32 %shr
  %arrayidx14 = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx12, i32 %and
  %invariant.gep = getelementptr inbounds nuw float, ptr addrspace(3) @tiled_matmul.right, i32 %and
  br label %for.body
for.cond.cleanup:
  %s.0.lcssa = phi float [ 0.000000e+00, %entry ], [ %add28.3, %for.cond.cleanup17 ]
  %idxprom35 = zext nneg i32 %0 to i64
  %arrayidx36 = getelementptr inbounds nuw float, ptr addrspace(1) %c, i64 %idxprom35
  store float %s.0.lcssa, ptr addrspace(1) %arrayidx36, align 4
  ret void
for.body:
  %k.057 = phi i32 [ 0, %for.body.lr.ph ], [ %add33, %for.cond.cleanup17 ]
  %s.056 = phi float [ 0.000000e+00, %for.body.lr.ph ], [ %add28.3, %for.cond.cleanup17 ]
  %add1 = add i32 %add, %k.057
  %idxprom = sext i32 %add1 to i64
  %arrayidx = getelementptr inbounds float, ptr addrspace(1) %a, i64 %idxprom
  %1 = load float, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  store float %1, ptr addrspace(3) %arrayidx5, align 4
  %add6 = add nuw nsw i32 %k.057, %shr
  %mul7 = shl nsw i32 %add6, 4
  %add8 = or disjoint i32 %mul7, %and
  %idxprom9 = zext nneg i32 %add8 to i64
  %arrayidx10 = getelementptr inbounds nuw float, ptr addrspace(1) %b, i64 %idxprom9
  %2 = load float, ptr addrspace(1) %arrayidx10, align 4, !amdgpu.noclobber !{}
  store float %2, ptr addrspace(3) %arrayidx14, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %for.body18
for.cond.cleanup17:
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %add33 = add nuw nsw i32 %k.057, 16
  %cmp = icmp slt i32 %add33, %depth
  br i1 %cmp, label %for.body, label %for.cond.cleanup
for.body18:
  %j.054 = phi i32 [ 0, %for.body ], [ %inc.3, %for.body18 ]
  %s.153 = phi float [ %s.056, %for.body ], [ %add28.3, %for.body18 ]
  %arrayidx22 = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx3, i32 %j.054
  %3 = load float, ptr addrspace(3) %arrayidx22, align 4
  %gep = getelementptr inbounds nuw [16 x float], ptr addrspace(3) %invariant.gep, i32 %j.054
  %4 = load float, ptr addrspace(3) %gep, align 4
  %mul27 = fmul contract float %3, %4
  %add28 = fadd contract float %s.153, %mul27
  %inc = or disjoint i32 %j.054, 1
  %arrayidx22.1 = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx3, i32 %inc
  %5 = load float, ptr addrspace(3) %arrayidx22.1, align 4
  %gep.1 = getelementptr inbounds nuw [16 x float], ptr addrspace(3) %invariant.gep, i32 %inc
  %6 = load float, ptr addrspace(3) %gep.1, align 4
  %mul27.1 = fmul contract float %5, %6
  %add28.1 = fadd contract float %add28, %mul27.1
  %inc.1 = or disjoint i32 %j.054, 2
  %arrayidx22.2 = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx3, i32 %inc.1
  %7 = load float, ptr addrspace(3) %arrayidx22.2, align 4
  %gep.2 = getelementptr inbounds nuw [16 x float], ptr addrspace(3) %invariant.gep, i32 %inc.1
  %8 = load float, ptr addrspace(3) %gep.2, align 4
  %mul27.2 = fmul contract float %7, %8
  %add28.2 = fadd contract float %add28.1, %mul27.2
  %inc.2 = or disjoint i32 %j.054, 3
  %arrayidx22.3 = getelementptr inbounds nuw float, ptr addrspace(3) %arrayidx3, i32 %inc.2
  %9 = load float, ptr addrspace(3) %arrayidx22.3, align 4
  %gep.3 = getelementptr inbounds nuw [16 x float], ptr addrspace(3) %invariant.gep, i32 %inc.2
  %10 = load float, ptr addrspace(3) %gep.3, align 4
  %mul27.3 = fmul contract float %9, %10
  %add28.3 = fadd contract float %add28.2, %mul27.3
  %inc.3 = add nuw nsw i32 %j.054, 4
  %exitcond.not.3 = icmp eq i32 %inc.3, 16
  br i1 %exitcond.not.3, label %for.cond.cleanup17, label %for.body18
}
