; Lanes that pass a test take a slot from one counter.
; launch: --grid 2 --block 64 out:i32:1 out:i32:128

define amdgpu_kernel void @compaction(ptr addrspace(1) noalias %count, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %mul.i = mul i32 %add, -1640531535
  %shr.i = lshr i32 %mul.i, 15
  %xor.i = xor i32 %shr.i, %mul.i
  %and = and i32 %xor.i, 4
  %tobool.not = icmp eq i32 %and, 0
  br i1 %tobool.not, label %if.end, label %if.then
if.then:
  %2 = atomicrmw add ptr addrspace(1) %count, i32 1 syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory !{}, !amdgpu.no.remote.memory !{}
  %idxprom = zext i32 %2 to i64
  %arrayidx = getelementptr inbounds nuw i32, ptr addrspace(1) %out, i64 %idxprom
  store i32 %add, ptr addrspace(1) %arrayidx, align 4
  br label %if.end
if.end:
  ret void
}
