; No lane takes the branch, so neither the scalar load from null nor the endless uniform loop may run.
; options: -O0
; run: --block 2 out:i32:2 null i32:1
; expect: 5 5
define amdgpu_kernel void @guarded(ptr addrspace(1) %out, ptr addrspace(4) %nothing, i32 %odd) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %never = icmp eq i32 %lane, 9
  br i1 %never, label %load, label %middle

load:
  %loaded = load i32, ptr addrspace(4) %nothing
  br label %middle

middle:
  %value = phi i32 [ %loaded, %load ], [ 5, %entry ]
  br i1 %never, label %loop, label %exit

loop:
  %count = phi i32 [ 0, %middle ], [ %next, %loop ]
  %next = add i32 %count, 2
  %done = icmp eq i32 %next, %odd
  br i1 %done, label %exit, label %loop

exit:
  %result = phi i32 [ %value, %middle ], [ %count, %loop ]
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %to
  ret void
}
