; y = a x + y, with a guard.
; launch: --grid 2 --block 64 i32:100 f32:2 out:f32:128 out:f32:128

define amdgpu_kernel void @saxpy(i32 %n, float %a, ptr addrspace(1) noalias readonly %x, ptr addrspace(1) noalias %y) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %cmp = icmp slt i32 %add, %n
  br i1 %cmp, label %if.then, label %if.end
if.then:
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds float, ptr addrspace(1) %x, i64 %idxprom
  %2 = load float, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %mul1 = fmul contract float %a, %2
  %arrayidx3 = getelementptr inbounds float, ptr addrspace(1) %y, i64 %idxprom
  %3 = load float, ptr addrspace(1) %arrayidx3, align 4, !amdgpu.noclobber !{}
  %add4 = fadd contract float %mul1, %3
  store float %add4, ptr addrspace(1) %arrayidx3, align 4
  br label %if.end
if.end:
  ret void
}
