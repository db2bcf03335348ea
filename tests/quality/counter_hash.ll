; Rounds of wide products, as a counter-based generator has.
; launch: --grid 2 --block 64 i32:7 out:i32:256

define amdgpu_kernel void @counter_hash(i32 %key, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %conv = zext i32 %add to i64
  %mul1 = mul nuw i64 %conv, 3048033997
  %shr = lshr i64 %mul1, 32
  %conv2 = trunc nuw i64 %shr to i32
  %xor3 = xor i32 %key, %conv2
  %add5 = add i32 %key, 1640531527
  %conv.1 = zext i32 %xor3 to i64
  %mul1.1 = mul nuw i64 %conv.1, 3048033997
  %shr.1 = lshr i64 %mul1.1, 32
  %2 = xor i64 %mul1, %shr.1
  %3 = trunc i64 %2 to i32
  %xor3.1 = xor i32 %add5, %3
  %add5.1 = add i32 %key, -1013904242
  %conv.2 = zext i32 %xor3.1 to i64
  %mul1.2 = mul nuw i64 %conv.2, 3048033997
  %shr.2 = lshr i64 %mul1.2, 32
  %4 = xor i64 %mul1.1, %shr.2
  %5 = trunc i64 %4 to i32
  %xor3.2 = xor i32 %add5.1, %5
  %add5.2 = add i32 %key, 626627285
  %conv.3 = zext i32 %xor3.2 to i64
  %mul1.3 = mul nuw i64 %conv.3, 3048033997
  %shr.3 = lshr i64 %mul1.3, 32
  %6 = xor i64 %mul1.2, %shr.3
  %7 = trunc i64 %6 to i32
  %xor3.3 = xor i32 %add5.2, %7
  %add5.3 = add i32 %key, -2027808484
  %conv.4 = zext i32 %xor3.3 to i64
  %mul1.4 = mul nuw i64 %conv.4, 3048033997
  %shr.4 = lshr i64 %mul1.4, 32
  %8 = xor i64 %mul1.3, %shr.4
  %9 = trunc i64 %8 to i32
  %xor3.4 = xor i32 %add5.3, %9
  %add5.4 = add i32 %key, -387276957
  %conv.5 = zext i32 %xor3.4 to i64
  %mul1.5 = mul nuw i64 %conv.5, 3048033997
  %shr.5 = lshr i64 %mul1.5, 32
  %10 = xor i64 %mul1.4, %shr.5
  %11 = trunc i64 %10 to i32
  %xor3.5 = xor i32 %add5.4, %11
  %conv4.5 = trunc i64 %mul1.5 to i32
  %mul8 = shl nsw i32 %add, 1
  %idxprom = sext i32 %mul8 to i64
  %arrayidx = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %idxprom
  store i32 %xor3.5, ptr addrspace(1) %arrayidx, align 4
  %arrayidx14 = getelementptr i8, ptr addrspace(1) %arrayidx, i64 4
  store i32 %conv4.5, ptr addrspace(1) %arrayidx14, align 4
  ret void
}
