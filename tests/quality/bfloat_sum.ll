; Sums of bfloats, rounded at each store.
; launch: --grid 2 --block 64 out:i32:128 out:i32:128

define amdgpu_kernel void @bfloat_sum(ptr addrspace(1) noalias %a, ptr addrspace(1) noalias readonly %b) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %2 = shl i32 %0, 7
  %3 = shl nuw nsw i32 %1, 1
  %mul1 = add i32 %2, %3
  %idxprom = sext i32 %mul1 to i64
  %arrayidx = getelementptr inbounds bfloat, ptr addrspace(1) %a, i64 %idxprom
  %4 = load bfloat, ptr addrspace(1) %arrayidx, align 2
  %arrayidx8 = getelementptr inbounds bfloat, ptr addrspace(1) %b, i64 %idxprom
  %5 = load bfloat, ptr addrspace(1) %arrayidx8, align 2, !amdgpu.noclobber !{}
  %conv11 = fadd contract bfloat %4, %5
  store bfloat %conv11, ptr addrspace(1) %arrayidx, align 2
  %add2.1 = or disjoint i32 %mul1, 1
  %idxprom.1 = sext i32 %add2.1 to i64
  %arrayidx.1 = getelementptr inbounds bfloat, ptr addrspace(1) %a, i64 %idxprom.1
  %6 = load bfloat, ptr addrspace(1) %arrayidx.1, align 2
  %arrayidx8.1 = getelementptr inbounds bfloat, ptr addrspace(1) %b, i64 %idxprom.1
  %7 = load bfloat, ptr addrspace(1) %arrayidx8.1, align 2, !amdgpu.noclobber !{}
  %conv11.1 = fadd contract bfloat %6, %7
  store bfloat %conv11.1, ptr addrspace(1) %arrayidx.1, align 2
  ret void
}
