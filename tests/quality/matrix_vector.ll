; A uniform vector comes through the scalar cache.
; launch: --grid 2 --block 64 i32:32 out:f32:4096 out:f32:32 out:f32:128

define amdgpu_kernel void @matrix_vector(i32 %n, ptr addrspace(1) noalias readonly %m, ptr addrspace(1) noalias readonly %v, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %cmp15 = icmp sgt i32 %n, 0
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul1 = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul1, %1
  br i1 %cmp15, label %for.body.preheader, label %for.cond.cleanup
for.body.preheader:
  %xtraiter = and i32 %n, 3
  %2 = icmp ult i32 %n, 4
  br i1 %2, label %for.body.epil.preheader, label %for.body.preheader.new
for.body.preheader.new:
  %unroll_iter = and i32 %n, 2147483644
  br label %for.body

for.cond.cleanup.loopexit.unr-lcssa:
  %lcmp.mod.not = icmp eq i32 %xtraiter, 0
  br i1 %lcmp.mod.not, label %for.cond.cleanup, label %for.body.epil.preheader
for.body.epil.preheader:
  %k.017.epil.init = phi i32 [ 0, %for.body.preheader ], [ %inc.3, %for.cond.cleanup.loopexit.unr-lcssa ]
  %s.016.epil.init = phi float [ 0.000000e+00, %for.body.preheader ], [ %add6.3, %for.cond.cleanup.loopexit.unr-lcssa ]
  %lcmp.mod23 = icmp ne i32 %xtraiter, 0
  call void @llvm.assume(i1 %lcmp.mod23)
  br label %for.body.epil
for.body.epil:
  %k.017.epil = phi i32 [ %inc.epil, %for.body.epil ], [ %k.017.epil.init, %for.body.epil.preheader ]
  %s.016.epil = phi float [ %add6.epil, %for.body.epil ], [ %s.016.epil.init, %for.body.epil.preheader ]
  %epil.iter = phi i32 [ %epil.iter.next, %for.body.epil ], [ 0, %for.body.epil.preheader ]
  %mul.epil = shl nsw i32 %k.017.epil, 7
  %add2.epil = add nsw i32 %add, %mul.epil
  %idxprom.epil = sext i32 %add2.epil to i64
  %arrayidx.epil = getelementptr inbounds float, ptr addrspace(1) %m, i64 %idxprom.epil
  %3 = load float, ptr addrspace(1) %arrayidx.epil, align 4, !amdgpu.noclobber !{}
  %idxprom3.epil = zext nneg i32 %k.017.epil to i64
  %arrayidx4.epil = getelementptr inbounds nuw float, ptr addrspace(1) %v, i64 %idxprom3.epil
  %4 = load float, ptr addrspace(1) %arrayidx4.epil, align 4, !amdgpu.noclobber !{}
  %mul5.epil = fmul contract float %3, %4
  %add6.epil = fadd contract float %s.016.epil, %mul5.epil
  %inc.epil = add nuw nsw i32 %k.017.epil, 1
  %epil.iter.next = add i32 %epil.iter, 1
  %epil.iter.cmp.not = icmp eq i32 %epil.iter.next, %xtraiter
  br i1 %epil.iter.cmp.not, label %for.cond.cleanup, label %for.body.epil
for.cond.cleanup:
  %s.0.lcssa = phi float [ 0.000000e+00, %entry ], [ %add6.3, %for.cond.cleanup.loopexit.unr-lcssa ], [ %add6.epil, %for.body.epil ]
  %idxprom9 = sext i32 %add to i64
  %arrayidx10 = getelementptr inbounds float, ptr addrspace(1) %out, i64 %idxprom9
  store float %s.0.lcssa, ptr addrspace(1) %arrayidx10, align 4
  ret void
for.body:
  %k.017 = phi i32 [ 0, %for.body.preheader.new ], [ %inc.3, %for.body ]
  %s.016 = phi float [ 0.000000e+00, %for.body.preheader.new ], [ %add6.3, %for.body ]
  %niter = phi i32 [ 0, %for.body.preheader.new ], [ %niter.next.3, %for.body ]
  %mul = shl nsw i32 %k.017, 7
  %add2 = add nsw i32 %add, %mul
  %idxprom = sext i32 %add2 to i64
  %arrayidx = getelementptr inbounds float, ptr addrspace(1) %m, i64 %idxprom
  %5 = load float, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %idxprom3 = zext nneg i32 %k.017 to i64
  %arrayidx4 = getelementptr inbounds nuw float, ptr addrspace(1) %v, i64 %idxprom3
  %6 = load float, ptr addrspace(1) %arrayidx4, align 4, !amdgpu.noclobber !{}
  %mul5 = fmul contract float %5, %6
  %add6 = fadd contract float %s.016, %mul5
  %inc = or disjoint i32 %k.017, 1
  %mul.1 = shl nsw i32 %inc, 7
  %add2.1 = add nsw i32 %add, %mul.1
  %idxprom.1 = sext i32 %add2.1 to i64
  %arrayidx.1 = getelementptr inbounds float, ptr addrspace(1) %m, i64 %idxprom.1
  %7 = load float, ptr addrspace(1) %arrayidx.1, align 4, !amdgpu.noclobber !{}
  %idxprom3.1 = zext nneg i32 %inc to i64
  %arrayidx4.1 = getelementptr inbounds nuw float, ptr addrspace(1) %v, i64 %idxprom3.1
  %8 = load float, ptr addrspace(1) %arrayidx4.1, align 4, !amdgpu.noclobber !{}
  %mul5.1 = fmul contract float %7, %8
  %add6.1 = fadd contract float %add6, %mul5.1
  %inc.1 = or disjoint i32 %k.017, 2
  %mul.2 = shl nsw i32 %inc.1, 7
  %add2.2 = add nsw i32 %add, %mul.2
  %idxprom.2 = sext i32 %add2.2 to i64
  %arrayidx.2 = getelementptr inbounds float, ptr addrspace(1) %m, i64 %idxprom.2
  %9 = load float, ptr addrspace(1) %arrayidx.2, align 4, !amdgpu.noclobber !{}
  %idxprom3.2 = zext nneg i32 %inc.1 to i64
  %arrayidx4.2 = getelementptr inbounds nuw float, ptr addrspace(1) %v, i64 %idxprom3.2
  %10 = load float, ptr addrspace(1) %arrayidx4.2, align 4, !amdgpu.noclobber !{}
  %mul5.2 = fmul contract float %9, %10
  %add6.2 = fadd contract float %add6.1, %mul5.2
  %inc.2 = or disjoint i32 %k.017, 3
  %mul.3 = shl nsw i32 %inc.2, 7
  %add2.3 = add nsw i32 %add, %mul.3
  %idxprom.3 = sext i32 %add2.3 to i64
  %arrayidx.3 = getelementptr inbounds float, ptr addrspace(1) %m, i64 %idxprom.3
  %11 = load float, ptr addrspace(1) %arrayidx.3, align 4, !amdgpu.noclobber !{}
  %idxprom3.3 = zext nneg i32 %inc.2 to i64
  %arrayidx4.3 = getelementptr inbounds nuw float, ptr addrspace(1) %v, i64 %idxprom3.3
  %12 = load float, ptr addrspace(1) %arrayidx4.3, align 4, !amdgpu.noclobber !{}
  %mul5.3 = fmul contract float %11, %12
  %add6.3 = fadd contract float %add6.2, %mul5.3
  %inc.3 = add nuw nsw i32 %k.017, 4
  %niter.next.3 = add i32 %niter, 4
  %niter.ncmp.3 = icmp eq i32 %niter.next.3, %unroll_iter
  br i1 %niter.ncmp.3, label %for.cond.cleanup.loopexit.unr-lcssa, label %for.body
}
