; With no `inbounds`, a flat pointer may leave LDS and come back. It compares as below the array meanwhile.
; run: --block 1 out:i32:2 i32:2
; expect: 9 1
@array = internal addrspace(3) global [8 x i32] poison

define internal i32 @element(ptr %base, i32 %index) noinline {
  %place = getelementptr i32, ptr %base, i32 %index
  %value = load i32, ptr %place
  ret i32 %value
}

define amdgpu_kernel void @step_back(ptr addrspace(1) %out, i32 %steps) {
entry:
  %start = addrspacecast ptr addrspace(3) @array to ptr
  store i32 9, ptr %start
  br label %loop
loop:
  %cursor = phi ptr [ %start, %entry ], [ %before, %loop ]
  %done = phi i32 [ 0, %entry ], [ %count, %loop ]
  %before = getelementptr i32, ptr %cursor, i32 -1
  %count = add i32 %done, 1
  %again = icmp ult i32 %count, %steps
  br i1 %again, label %loop, label %exit
exit:
  %value = call i32 @element(ptr %before, i32 %steps)
  %is_below = icmp ult ptr %before, %start
  %truth = zext i1 %is_below to i32
  %next = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %value, ptr addrspace(1) %out
  store i32 %truth, ptr addrspace(1) %next
  ret void
}
