; Eight halves are scaled by their root mean square.
; launch: --grid 2 --block 64 out:i32:512 out:i32:512

define amdgpu_kernel void @rms_norm(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds <8 x half>, ptr addrspace(1) %in, i64 %idxprom
  %2 = load <8 x half>, ptr addrspace(1) %arrayidx, align 16, !amdgpu.noclobber !{}
  %vecext = extractelement <8 x half> %2, i64 0
  %conv = fpext contract half %vecext to float
  %mul3 = fmul contract float %conv, %conv
  %vecext.1 = extractelement <8 x half> %2, i64 1
  %conv.1 = fpext contract half %vecext.1 to float
  %mul3.1 = fmul contract float %conv.1, %conv.1
  %add4.1 = fadd contract float %mul3, %mul3.1
  %vecext.2 = extractelement <8 x half> %2, i64 2
  %conv.2 = fpext contract half %vecext.2 to float
  %mul3.2 = fmul contract float %conv.2, %conv.2
  %add4.2 = fadd contract float %add4.1, %mul3.2
  %vecext.3 = extractelement <8 x half> %2, i64 3
  %conv.3 = fpext contract half %vecext.3 to float
  %mul3.3 = fmul contract float %conv.3, %conv.3
  %add4.3 = fadd contract float %add4.2, %mul3.3
  %vecext.4 = extractelement <8 x half> %2, i64 4
  %conv.4 = fpext contract half %vecext.4 to float
  %mul3.4 = fmul contract float %conv.4, %conv.4
  %add4.4 = fadd contract float %add4.3, %mul3.4
  %vecext.5 = extractelement <8 x half> %2, i64 5
  %conv.5 = fpext contract half %vecext.5 to float
  %mul3.5 = fmul contract float %conv.5, %conv.5
  %add4.5 = fadd contract float %add4.4, %mul3.5
  %vecext.6 = extractelement <8 x half> %2, i64 6
  %conv.6 = fpext contract half %vecext.6 to float
  %mul3.6 = fmul contract float %conv.6, %conv.6
  %add4.6 = fadd contract float %add4.5, %mul3.6
  %vecext.7 = extractelement <8 x half> %2, i64 7
  %conv.7 = fpext contract half %vecext.7 to float
  %mul3.7 = fmul contract float %conv.7, %conv.7
  %add4.7 = fadd contract float %add4.6, %mul3.7
  %div = fmul contract float %add4.7, 1.250000e-01
  %add5 = fadd contract float %div, 0x3EE4F8B580000000
  %3 = call contract float @llvm.amdgcn.rsq.f32(float %add5)
  %conv6 = fptrunc contract float %3 to half
  %splat.splatinsert = insertelement <8 x half> poison, half %conv6, i64 0
  %splat.splat = shufflevector <8 x half> %splat.splatinsert, <8 x half> poison, <8 x i32> zeroinitializer
  %mul7 = fmul contract <8 x half> %2, %splat.splat
  %arrayidx11 = getelementptr inbounds <8 x half>, ptr addrspace(1) %out, i64 %idxprom
  store <8 x half> %mul7, ptr addrspace(1) %arrayidx11, align 16
  ret void
}
