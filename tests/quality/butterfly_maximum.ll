; 32 lanes find their maximum by exchanging registers.
; launch: --grid 2 --block 64 out:i32:128 out:i32:128

define amdgpu_kernel void @butterfly_maximum(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %idxprom
  %2 = load i32, ptr addrspace(1) %arrayidx, align 4, !amdgpu.noclobber !{}
  %xor = shl nuw nsw i32 %1, 2
  %mul1 = xor i32 %xor, 64
  %3 = call i32 @llvm.amdgcn.ds.bpermute(i32 %mul1, i32 %2)
  %cond = call i32 @llvm.smax.i32(i32 %3, i32 %2)
  %xor.1 = shl nuw nsw i32 %1, 2
  %mul1.1 = xor i32 %xor.1, 32
  %4 = call i32 @llvm.amdgcn.ds.bpermute(i32 %mul1.1, i32 %cond)
  %cond.1 = call i32 @llvm.smax.i32(i32 %4, i32 %cond)
  %xor.2 = shl nuw nsw i32 %1, 2
  %mul1.2 = xor i32 %xor.2, 16
  %5 = call i32 @llvm.amdgcn.ds.bpermute(i32 %mul1.2, i32 %cond.1)
  %cond.2 = call i32 @llvm.smax.i32(i32 %5, i32 %cond.1)
  %xor.3 = shl nuw nsw i32 %1, 2
  %mul1.3 = xor i32 %xor.3, 8
  %6 = call i32 @llvm.amdgcn.ds.bpermute(i32 %mul1.3, i32 %cond.2)
  %cond.3 = call i32 @llvm.smax.i32(i32 %6, i32 %cond.2)
  %xor.4 = shl nuw nsw i32 %1, 2
  %mul1.4 = xor i32 %xor.4, 4
  %7 = call i32 @llvm.amdgcn.ds.bpermute(i32 %mul1.4, i32 %cond.3)
  %cond.4 = call i32 @llvm.smax.i32(i32 %7, i32 %cond.3)
  %arrayidx5 = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %idxprom
  store i32 %cond.4, ptr addrspace(1) %arrayidx5, align 4
  ret void
}
