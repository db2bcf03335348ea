; An activation, by way of an exponential and a division.
; launch: --grid 2 --block 64 out:f32:128

define amdgpu_kernel void @gelu(ptr addrspace(1) noalias %v) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds float, ptr addrspace(1) %v, i64 %idxprom
  %2 = load float, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %mul1 = fmul contract float %2, 0x3FA6E4E260000000
  %mul2 = fmul contract float %2, %mul1
  %mul3 = fmul contract float %2, %mul2
  %add4 = fadd contract float %2, %mul3
  %mul5 = fmul contract float %add4, 0xBFF9884520000000
  %3 = call contract float @llvm.exp.f32(float %mul5)
  %add6 = fadd contract float %3, 1.000000e+00
  %div = fdiv contract float %2, %add6
  store float %div, ptr addrspace(1) %arrayidx, align 4
  ret void
}
