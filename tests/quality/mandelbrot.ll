; Arithmetic in a loop with two exits.
; launch: --grid 2 --block 64 i32:32 out:i32:128

define amdgpu_kernel void @mandelbrot(i32 %most, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %and = and i32 %1, 15
  %conv = uitofp nneg i32 %and to float
  %mul1 = fmul contract float %conv, 0x3FC99999A0000000
  %sub = fadd contract float %mul1, -2.000000e+00
  %shr = ashr i32 %add, 4
  %conv4 = sitofp i32 %shr to float
  %mul5 = fmul contract float %conv4, 0x3FC3333340000000
  %cmp31 = icmp sgt i32 %most, 0
  br i1 %cmp31, label %land.rhs, label %for.end
land.rhs:
  %x.034 = phi float [ %add15, %for.body ], [ 0.000000e+00, %entry ]
  %n.033 = phi i32 [ %inc, %for.body ], [ 0, %entry ]
  %y.032 = phi float [ %add18, %for.body ], [ 0.000000e+00, %entry ]
  %mul7 = fmul contract float %x.034, %x.034
  %mul8 = fmul contract float %y.032, %y.032
  %add9 = fadd contract float %mul8, %mul7
  %cmp10 = fcmp contract olt float %add9, 4.000000e+00
  br i1 %cmp10, label %for.body, label %for.end
for.body:
  %sub14 = fsub contract float %mul7, %mul8
  %add15 = fadd contract float %sub, %sub14
  %mul16 = fmul contract float %x.034, 2.000000e+00
  %mul17 = fmul contract float %y.032, %mul16
  %add18 = fadd contract float %mul5, %mul17
  %inc = add nuw nsw i32 %n.033, 1
  %exitcond.not = icmp eq i32 %inc, %most
  br i1 %exitcond.not, label %for.end, label %land.rhs
for.end:
  %n.0.lcssa = phi i32 [ 0, %entry ], [ %n.033, %land.rhs ], [ %most, %for.body ]
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %idxprom
  store i32 %n.0.lcssa, ptr addrspace(1) %arrayidx, align 4
  ret void
}
