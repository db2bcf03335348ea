; Remainders of 64-bit products.
; launch: --grid 2 --block 64 i32:1000003 i32:77 out:i32:128

define amdgpu_kernel void @modular_power(i32 %modulus, i32 %power, ptr addrspace(1) noalias writeonly %out) local_unnamed_addr "amdgpu-flat-work-group-size"="1,256" {
entry:
  %0 = call i32 @llvm.amdgcn.workgroup.id.x()
  %mul = shl nsw i32 %0, 6
  %1 = call i32 @llvm.amdgcn.workitem.id.x()
  %add = add nsw i32 %mul, %1
  %tobool.not17 = icmp eq i32 %power, 0
  br i1 %tobool.not17, label %for.end, label %for.body.lr.ph
for.body.lr.ph:
  %add1 = add nsw i32 %add, 2
  %conv = sext i32 %add1 to i64
  %conv4 = zext i32 %modulus to i64
  br label %for.body
for.body:
  %r.020 = phi i64 [ 1, %for.body.lr.ph ], [ %r.1, %if.end ]
  %base.019 = phi i64 [ %conv, %for.body.lr.ph ], [ %rem7, %if.end ]
  %power.addr.018 = phi i32 [ %power, %for.body.lr.ph ], [ %shr, %if.end ]
  %and = and i32 %power.addr.018, 1
  %tobool2.not = icmp eq i32 %and, 0
  br i1 %tobool2.not, label %if.end, label %if.then
if.then:
  %mul3 = mul i64 %r.020, %base.019
  %rem = urem i64 %mul3, %conv4
  br label %if.end
if.end:
  %r.1 = phi i64 [ %rem, %if.then ], [ %r.020, %for.body ]
  %mul5 = mul i64 %base.019, %base.019
  %rem7 = urem i64 %mul5, %conv4
  %shr = lshr i32 %power.addr.018, 1
  %tobool.not = icmp eq i32 %shr, 0
  br i1 %tobool.not, label %for.end.loopexit, label %for.body
for.end.loopexit:
  %2 = trunc nuw i64 %r.1 to i32
  br label %for.end
for.end:
  %r.0.lcssa = phi i32 [ 1, %entry ], [ %2, %for.end.loopexit ]
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %idxprom
  store i32 %r.0.lcssa, ptr addrspace(1) %arrayidx, align 4
  ret void
}
