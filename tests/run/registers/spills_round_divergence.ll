; Values are spilled across a divergent call and a join, where exec is partial or empty.
; options: -O0
; options: -O0 --max-vgprs 10
; run: --block 4 out:i32:4
; expect: 2700 648 3348 1368
define internal i32 @twice(i32 %x) noinline {
  %r = shl i32 %x, 1
  ret i32 %r
}

define internal i32 @raise(i32 %x) noinline {
  %r = add i32 %x, 100
  ret i32 %r
}

define amdgpu_kernel void @spills(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = add i32 %lane, 1
  %first = insertelement <24 x i32> poison, i32 %own, i32 0
  %all = shufflevector <24 x i32> %first, <24 x i32> poison, <24 x i32> zeroinitializer
  %live = mul <24 x i32> %all, <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24>
  %calls = icmp ult i32 %lane, 3
  br i1 %calls, label %call, label %join

call:
  %odd = trunc i32 %lane to i1
  %callee = select i1 %odd, ptr @twice, ptr @raise
  %called = call i32 %callee(i32 %lane)
  br label %join

join:
  %extra = phi i32 [ %called, %call ], [ 7, %entry ]
  %one = insertelement <24 x i32> poison, i32 %extra, i32 0
  %each = shufflevector <24 x i32> %one, <24 x i32> poison, <24 x i32> zeroinitializer
  %sums = add <24 x i32> %live, %each
  %total = call i32 @llvm.vector.reduce.add.v24i32(<24 x i32> %sums)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %total, ptr addrspace(1) %to
  ret void
}
