; Atomics in LDS, and then in global memory.
; launch: --grid 2 --block 64 out:i32:128 out:i32:64

@histogram.bins = internal addrspace(3) global [64 x i32] undef, align 4

define amdgpu_kernel void @histogram(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) noalias %counts) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workitem.id.x()
  %idxprom = zext nneg i32 %0 to i64
  %arrayidx = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.bins, i32 %0
  store i32 0, ptr addrspace(3) %arrayidx, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %1 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %1, 6
  %add = add nsw i32 %mul, %0
  %idxprom1 = sext i32 %add to i64
  %arrayidx2 = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %idxprom1
  %2 = load i32, ptr addrspace(1) %arrayidx2, align 4, !amdgpu.noclobber !{}
  %add5 = add i32 %2, %add
  %mul.i = mul i32 %add5, -1640531535
  %shr.i = lshr i32 %mul.i, 15
  %xor.i = xor i32 %shr.i, %mul.i
  %and = and i32 %xor.i, 63
  %arrayidx7 = getelementptr inbounds nuw i32, ptr addrspace(3) @histogram.bins, i32 %and
  %3 = atomicrmw add ptr addrspace(3) %arrayidx7, i32 1 syncscope("workgroup") monotonic, align 4, !amdgpu.no.fine.grained.memory !{}, !amdgpu.no.remote.memory !{}
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %arrayidx11 = getelementptr inbounds nuw i32, ptr addrspace(1) %counts, i64 %idxprom
  %4 = load i32, ptr addrspace(3) %arrayidx, align 4
  %5 = atomicrmw add ptr addrspace(1) %arrayidx11, i32 %4 syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory !{}, !amdgpu.no.remote.memory !{}
  ret void
}
