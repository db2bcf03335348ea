; A scalar buffer load reads at its offset, and zero past the descriptor's bound.
; run: --block 3 in:i32:5,6,7 out:i32:3
; expect: 5 6 0
define amdgpu_kernel void @constants(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %resource = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 8, i32 822243328)
  %bits = ptrtoint ptr addrspace(8) %resource to i128
  %descriptor = bitcast i128 %bits to <4 x i32>
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %offset = shl i32 %lane, 2
  %value = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %descriptor, i32 %offset, i32 0)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %value, ptr addrspace(1) %to
  ret void
}
