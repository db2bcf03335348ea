; Only the odd lanes are active. Each adds its left neighbour, which is inactive and so counts as 100, and then that
; neighbour's own sum, which exists only because all lanes compute. The even lanes keep a value of their own meanwhile.
; run: --block 8 out:i32:8
; expect: 0 201 6 204 12 208 18 212
define amdgpu_kernel void @whole_wave(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = mul i32 %lane, 3
  %is_odd = trunc i32 %lane to i1
  br i1 %is_odd, label %odd, label %join

odd:
  %sum = call i32 @neighbours(i32 %lane)
  br label %join

join:
  %result = phi i32 [ %own, %entry ], [ %sum, %odd ]
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %place
  ret void
}

define internal i32 @neighbours(i32 %value) noinline convergent {
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %value, i32 100)
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %all, i32 273, i32 15, i32 15, i1 false)
  %pair = add i32 %all, %left
  %left_pair = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %pair, i32 273, i32 15, i32 15, i1 false)
  %both = add i32 %pair, %left_pair
  %wanted = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %both)
  ret i32 %wanted
}
