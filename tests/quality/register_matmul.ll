; Each lane keeps a 4 by 4 block of a product in registers.
; launch: --block 64 i32:16 out:f32:512 out:f32:512 out:f32:1024

define amdgpu_kernel void @register_matmul(i32 %depth, ptr addrspace(1) noalias readonly %a, ptr addrspace(1) noalias readonly %b, ptr addrspace(1) noalias writeonly %c) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %cmp50 = icmp sgt i32 %depth, 0
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  br i1 %cmp50, label %for.body.lr.ph, label %for.cond.cleanup
for.body.lr.ph:
  %shr = lshr i32 %0, 3
  %and = and i32 %0, 7
  br label %for.body
for.cond.cleanup:
  %r.0.lcssa = phi <4 x float> [ zeroinitializer, %entry ], [ %add14, %for.body ]
  %s.0.lcssa = phi <4 x float> [ zeroinitializer, %entry ], [ %add18, %for.body ]
  %q.0.lcssa = phi <4 x float> [ zeroinitializer, %entry ], [ %add10, %for.body ]
  %p.0.lcssa = phi <4 x float> [ zeroinitializer, %entry ], [ %add6, %for.body ]
  %mul19 = shl nuw nsw i32 %0, 2
  %idxprom20 = zext nneg i32 %mul19 to i64
  %arrayidx21 = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %c, i64 %idxprom20
  store <4 x float> %p.0.lcssa, ptr addrspace(1) %arrayidx21, align 16
  %arrayidx25 = getelementptr inbounds nuw i8, ptr addrspace(1) %arrayidx21, i64 16
  store <4 x float> %q.0.lcssa, ptr addrspace(1) %arrayidx25, align 16
  %arrayidx29 = getelementptr inbounds nuw i8, ptr addrspace(1) %arrayidx21, i64 32
  store <4 x float> %r.0.lcssa, ptr addrspace(1) %arrayidx29, align 16
  %arrayidx33 = getelementptr inbounds nuw i8, ptr addrspace(1) %arrayidx21, i64 48
  store <4 x float> %s.0.lcssa, ptr addrspace(1) %arrayidx33, align 16
  ret void
for.body:
  %p.055 = phi <4 x float> [ zeroinitializer, %for.body.lr.ph ], [ %add6, %for.body ]
  %q.054 = phi <4 x float> [ zeroinitializer, %for.body.lr.ph ], [ %add10, %for.body ]
  %k.053 = phi i32 [ 0, %for.body.lr.ph ], [ %inc, %for.body ]
  %s.052 = phi <4 x float> [ zeroinitializer, %for.body.lr.ph ], [ %add18, %for.body ]
  %r.051 = phi <4 x float> [ zeroinitializer, %for.body.lr.ph ], [ %add14, %for.body ]
  %mul = shl nsw i32 %k.053, 3
  %add = add nuw nsw i32 %mul, %shr
  %idxprom = zext nneg i32 %add to i64
  %arrayidx = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %a, i64 %idxprom
  %1 = load <4 x float>, ptr addrspace(1) %arrayidx, align 16, !amdgpu.noclobber !{}
  %add2 = or disjoint i32 %mul, %and
  %idxprom3 = zext nneg i32 %add2 to i64
  %arrayidx4 = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %b, i64 %idxprom3
  %2 = load <4 x float>, ptr addrspace(1) %arrayidx4, align 16, !amdgpu.noclobber !{}
  %splat.splat = shufflevector <4 x float> %1, <4 x float> poison, <4 x i32> zeroinitializer
  %mul5 = fmul contract <4 x float> %splat.splat, %2
  %add6 = fadd contract <4 x float> %p.055, %mul5
  %splat.splat8 = shufflevector <4 x float> %1, <4 x float> poison, <4 x i32> <i32 1, i32 1, i32 1, i32 1>
  %mul9 = fmul contract <4 x float> %splat.splat8, %2
  %add10 = fadd contract <4 x float> %q.054, %mul9
  %splat.splat12 = shufflevector <4 x float> %1, <4 x float> poison, <4 x i32> <i32 2, i32 2, i32 2, i32 2>
  %mul13 = fmul contract <4 x float> %splat.splat12, %2
  %add14 = fadd contract <4 x float> %r.051, %mul13
  %splat.splat16 = shufflevector <4 x float> %1, <4 x float> poison, <4 x i32> <i32 3, i32 3, i32 3, i32 3>
  %mul17 = fmul contract <4 x float> %splat.splat16, %2
  %add18 = fadd contract <4 x float> %s.052, %mul17
  %inc = add nuw nsw i32 %k.053, 1
  %exitcond.not = icmp eq i32 %inc, %depth
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body
}
