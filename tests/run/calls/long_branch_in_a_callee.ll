; Long branches in a callee leave its return address alone.
; options: -O0 --branch-range 4
; run: --block 3 out:i32:3
; expect: 0 366 2709
define internal i32 @churn(i32 %start) noinline {
entry:
  %skips = icmp eq i32 %start, 0
  br i1 %skips, label %exit, label %loop

loop:
  %x = phi i32 [ %start, %entry ], [ %mixed, %loop ]
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = mul i32 %x, %x
  %raised = add i32 %square, 3
  %high = lshr i32 %x, 3
  %mixed = xor i32 %raised, %high
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %exit

exit:
  %result = phi i32 [ 0, %entry ], [ %mixed, %loop ]
  ret i32 %result
}

define amdgpu_kernel void @caller(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %result = call i32 @churn(i32 %lane)
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %to
  ret void
}
