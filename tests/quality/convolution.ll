; A filter of seven taps, whose loads are neighbours.
; launch: --grid 2 --block 64 out:f32:134 out:f32:7 out:f32:128

define amdgpu_kernel void @convolution(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) noalias readonly %taps, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds float, ptr addrspace(1) %in, i64 %idxprom
  %2 = load float, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %3 = load float, ptr addrspace(1) %taps, align 4, !amdgpu.noclobber !{}
  %mul4 = fmul contract float %2, %3
  %add5 = fadd contract float %mul4, 0.000000e+00
  %4 = sext i32 %add to i64
  %5 = getelementptr float, ptr addrspace(1) %in, i64 %4
  %arrayidx.1 = getelementptr i8, ptr addrspace(1) %5, i64 4
  %6 = load float, ptr addrspace(1) %arrayidx.1, align 4, !amdgpu.noclobber !{}
  %arrayidx3.1 = getelementptr inbounds nuw i8, ptr addrspace(1) %taps, i64 4
  %7 = load float, ptr addrspace(1) %arrayidx3.1, align 4, !amdgpu.noclobber !{}
  %mul4.1 = fmul contract float %6, %7
  %add5.1 = fadd contract float %add5, %mul4.1
  %8 = sext i32 %add to i64
  %9 = getelementptr float, ptr addrspace(1) %in, i64 %8
  %arrayidx.2 = getelementptr i8, ptr addrspace(1) %9, i64 8
  %10 = load float, ptr addrspace(1) %arrayidx.2, align 4, !amdgpu.noclobber !{}
  %arrayidx3.2 = getelementptr inbounds nuw i8, ptr addrspace(1) %taps, i64 8
  %11 = load float, ptr addrspace(1) %arrayidx3.2, align 4, !amdgpu.noclobber !{}
  %mul4.2 = fmul contract float %10, %11
  %add5.2 = fadd contract float %add5.1, %mul4.2
  %12 = sext i32 %add to i64
  %13 = getelementptr float, ptr addrspace(1) %in, i64 %12
  %arrayidx.3 = getelementptr i8, ptr addrspace(1) %13, i64 12
  %14 = load float, ptr addrspace(1) %arrayidx.3, align 4, !amdgpu.noclobber !{}
  %arrayidx3.3 = getelementptr inbounds nuw i8, ptr addrspace(1) %taps, i64 12
  %15 = load float, ptr addrspace(1) %arrayidx3.3, align 4, !amdgpu.noclobber !{}
  %mul4.3 = fmul contract float %14, %15
  %add5.3 = fadd contract float %add5.2, %mul4.3
  %16 = sext i32 %add to i64
  %17 = getelementptr float, ptr addrspace(1) %in, i64 %16
  %arrayidx.4 = getelementptr i8, ptr addrspace(1) %17, i64 16
  %18 = load float, ptr addrspace(1) %arrayidx.4, align 4, !amdgpu.noclobber !{}
  %arrayidx3.4 = getelementptr inbounds nuw i8, ptr addrspace(1) %taps, i64 16
  %19 = load float, ptr addrspace(1) %arrayidx3.4, align 4, !amdgpu.noclobber !{}
  %mul4.4 = fmul contract float %18, %19
  %add5.4 = fadd contract float %add5.3, %mul4.4
  %20 = sext i32 %add to i64
  %21 = getelementptr float, ptr addrspace(1) %in, i64 %20
  %arrayidx.5 = getelementptr i8, ptr addrspace(1) %21, i64 20
  %22 = load float, ptr addrspace(1) %arrayidx.5, align 4, !amdgpu.noclobber !{}
  %arrayidx3.5 = getelementptr inbounds nuw i8, ptr addrspace(1) %taps, i64 20
  %23 = load float, ptr addrspace(1) %arrayidx3.5, align 4, !amdgpu.noclobber !{}
  %mul4.5 = fmul contract float %22, %23
  %add5.5 = fadd contract float %add5.4, %mul4.5
  %24 = sext i32 %add to i64
  %25 = getelementptr float, ptr addrspace(1) %in, i64 %24
  %arrayidx.6 = getelementptr i8, ptr addrspace(1) %25, i64 24
  %26 = load float, ptr addrspace(1) %arrayidx.6, align 4, !amdgpu.noclobber !{}
  %arrayidx3.6 = getelementptr inbounds nuw i8, ptr addrspace(1) %taps, i64 24
  %27 = load float, ptr addrspace(1) %arrayidx3.6, align 4, !amdgpu.noclobber !{}
  %mul4.6 = fmul contract float %26, %27
  %add5.6 = fadd contract float %add5.5, %mul4.6
  %arrayidx9 = getelementptr inbounds float, ptr addrspace(1) %out, i64 %idxprom
  store float %add5.6, ptr addrspace(1) %arrayidx9, align 4
  ret void
}
