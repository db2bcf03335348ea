; Bytes are weighed, summed and stored as bytes.
; launch: --grid 2 --block 64 out:i32:128 out:i32:32

define amdgpu_kernel void @grey_pixels(ptr addrspace(1) noalias readonly %rgba, ptr addrspace(1) noalias writeonly %grey) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %mul1 = shl nsw i32 %add, 2
  %idx.ext = sext i32 %mul1 to i64
  %add.ptr = getelementptr inbounds i8, ptr addrspace(1) %rgba, i64 %idx.ext
  %2 = load i8, ptr addrspace(1) %add.ptr, align 1, !amdgpu.noclobber !{}
  %conv = zext i8 %2 to i16
  %mul2 = mul nuw nsw i16 %conv, 77
  %arrayidx3 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr, i64 1
  %3 = load i8, ptr addrspace(1) %arrayidx3, align 1, !amdgpu.noclobber !{}
  %conv4 = zext i8 %3 to i16
  %mul5 = mul nuw i16 %conv4, 150
  %add6 = add nuw i16 %mul5, %mul2
  %arrayidx7 = getelementptr inbounds nuw i8, ptr addrspace(1) %add.ptr, i64 2
  %4 = load i8, ptr addrspace(1) %arrayidx7, align 1, !amdgpu.noclobber !{}
  %conv8 = zext i8 %4 to i16
  %mul9 = mul nuw nsw i16 %conv8, 29
  %add10 = add nuw i16 %add6, %mul9
  %shr = lshr i16 %add10, 8
  %conv11 = trunc nuw i16 %shr to i8
  %idxprom = sext i32 %add to i64
  %arrayidx14 = getelementptr inbounds i8, ptr addrspace(1) %grey, i64 %idxprom
  store i8 %conv11, ptr addrspace(1) %arrayidx14, align 1
  ret void
}
