; An element that is masked off is never touched: each buffer here ends where the last active element does.
; run: --kernel tail --block 2 in:i16:1,2,3,4,5,6 out:i16:6 out:i16:8 i32:6
; expect: 1 2 3 4 5 6
; expect: 1 2 3 4 5 6 9 9
; run: --kernel old_form --block 1 in:i64:5,6 out:i64:3
; expect: 7 5 6
; run: --kernel indirect --block 1 in:i32:10,20,30 out:i32:4 u8:13
; expect: 10 0 20 30
; run: --kernel packing --block 2 in:u8:5,14 in:i32:1,2,3 out:i32:8 out:i32:8
; expect: 1 -1 2 -1  -1 1 2 3
; expect: 11 13 0 0  12 13 14 0
; run: --kernel histogram --block 1 out:i32:3 u8:7
; expect: 5 0 10
; run: --kernel pattern --block 2 out:i16:12
; expect: 0*6 7 8 9 0 0 0
define amdgpu_kernel void @tail(ptr addrspace(1) %in, ptr %short, ptr addrspace(1) %long, i32 %count) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %lane, 2
  %mask = call <4 x i1> @llvm.get.active.lane.mask(i32 %first, i32 %count)
  %from = getelementptr i16, ptr addrspace(1) %in, i32 %first
  %values = call <4 x i16> @llvm.masked.load(ptr addrspace(1) align 2 %from, <4 x i1> %mask, <4 x i16> splat (i16 9))
  %to = getelementptr i16, ptr %short, i32 %first
  call void @llvm.masked.store(<4 x i16> %values, ptr align 2 %to, <4 x i1> %mask)
  %all = getelementptr i16, ptr addrspace(1) %long, i32 %first
  store <4 x i16> %values, ptr addrspace(1) %all
  ret void
}

define amdgpu_kernel void @old_form(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %before = getelementptr i64, ptr addrspace(1) %in, i32 -1
  %values = call <3 x i64> @llvm.masked.load(ptr addrspace(1) %before, i32 8, <3 x i1> <i1 0, i1 1, i1 1>, <3 x i64> splat (i64 7))
  call void @llvm.masked.store(<3 x i64> %values, ptr addrspace(1) %out, i32 8, <3 x i1> splat (i1 1))
  ret void
}

define amdgpu_kernel void @indirect(ptr addrspace(1) %in, ptr addrspace(1) %out, i4 %bits) {
  %mask = bitcast i4 %bits to <4 x i1>
  %from = getelementptr i32, ptr addrspace(1) %in, <4 x i32> <i32 2, i32 500, i32 1, i32 0>
  %values = call <4 x i32> @llvm.masked.gather(<4 x ptr addrspace(1)> align 4 %from, <4 x i1> %mask, <4 x i32> poison)
  %to = getelementptr i32, ptr addrspace(1) %out, <4 x i32> <i32 3, i32 500, i32 2, i32 0>
  call void @llvm.masked.scatter(<4 x i32> %values, <4 x ptr addrspace(1)> align 4 %to, <4 x i1> %mask)
  ret void
}

define amdgpu_kernel void @packing(ptr %masks, ptr %in, ptr %expanded, ptr %compressed) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i8, ptr %masks, i32 %lane
  %mask = load <4 x i1>, ptr %own
  %values = call <4 x i32> @llvm.masked.expandload(ptr align 4 %in, <4 x i1> %mask, <4 x i32> splat (i32 -1))
  %first = getelementptr <4 x i32>, ptr %expanded, i32 %lane
  store <4 x i32> %values, ptr %first
  %second = getelementptr <4 x i32>, ptr %compressed, i32 %lane
  call void @llvm.masked.compressstore(<4 x i32> <i32 11, i32 12, i32 13, i32 14>, ptr %second, <4 x i1> %mask)
  ret void
}

define amdgpu_kernel void @histogram(ptr addrspace(1) %out, i4 %bits) {
  %mask = bitcast i4 %bits to <4 x i1>
  %buckets = getelementptr i32, ptr addrspace(1) %out, <4 x i32> <i32 2, i32 0, i32 2, i32 1>
  call void @llvm.experimental.vector.histogram.add(<4 x ptr addrspace(1)> %buckets, i32 5, <4 x i1> %mask)
  ret void
}

define amdgpu_kernel void @pattern(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr [6 x i16], ptr addrspace(1) %out, i32 %lane
  call void @llvm.experimental.memset.pattern(ptr addrspace(1) %to, [3 x i16] [i16 7, i16 8, i16 9], i32 %lane, i1 false)
  ret void
}
