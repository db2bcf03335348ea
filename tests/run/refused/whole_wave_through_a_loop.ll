; error: a whole-wave value in `whole_wave` comes through a join or round a loop
define amdgpu_kernel void @whole_wave(ptr addrspace(1) %out, i32 %count) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %start = call i32 @llvm.amdgcn.set.inactive.i32(i32 %lane, i32 0)
  br label %loop

loop:
  %value = phi i32 [ %start, %entry ], [ %next, %loop ]
  %trip = phi i32 [ 0, %entry ], [ %next_trip, %loop ]
  %next = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %value, i32 273, i32 15, i32 15, i1 false)
  %next_trip = add i32 %trip, 1
  %is_done = icmp uge i32 %next_trip, %count
  br i1 %is_done, label %exit, label %loop

exit:
  %wanted = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %next)
  store i32 %wanted, ptr addrspace(1) %out
  ret void
}
