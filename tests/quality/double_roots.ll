; Division and a square root of doubles.
; launch: --grid 2 --block 64 out:f64:384 out:f64:128

define amdgpu_kernel void @double_roots(ptr addrspace(1) noalias readonly %terms, ptr addrspace(1) noalias writeonly %roots) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %mul1 = mul nsw i32 %add, 3
  %idxprom = sext i32 %mul1 to i64
  %arrayidx = getelementptr inbounds double, ptr addrspace(1) %terms, i64 %idxprom
  %2 = load double, ptr addrspace(1) %arrayidx, align 8, !amdgpu.noclobber !{}
  %add2 = fadd contract double %2, 1.000000e+00
  %arrayidx8 = getelementptr i8, ptr addrspace(1) %arrayidx, i64 8
  %3 = load double, ptr addrspace(1) %arrayidx8, align 8
  %conv = sitofp i32 %add to double
  %add11 = fadd contract double %3, %conv
  %arrayidx17 = getelementptr i8, ptr addrspace(1) %arrayidx, i64 16
  %4 = load double, ptr addrspace(1) %arrayidx17, align 8
  %mul18 = fmul contract double %add11, %add11
  %mul19 = fmul contract double %add2, 4.000000e+00
  %mul20 = fmul contract double %mul19, %4
  %sub = fsub contract double %mul18, %mul20
  %5 = call contract double @llvm.sqrt.f64(double %sub)
  %sub21 = fsub contract double %5, %add11
  %mul22 = fmul contract double %add2, 2.000000e+00
  %div = fdiv contract double %sub21, %mul22
  %idxprom25 = sext i32 %add to i64
  %arrayidx26 = getelementptr inbounds double, ptr addrspace(1) %roots, i64 %idxprom25
  store double %div, ptr addrspace(1) %arrayidx26, align 8
  ret void
}
