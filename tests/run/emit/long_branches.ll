; Every branch is long, forward and back, in a function that must still find its return address.
; options: --branch-range 1
; run: --block 4 i32:2 out:i32:4
; expect: 0 2 4 6
; asm: s_bitcmp1_b32 s94, 0
define internal i32 @times(i32 %count, i32 %step) noinline {
entry:
  %is.zero = icmp eq i32 %count, 0
  br i1 %is.zero, label %done, label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %sum.next = add i32 %sum, %step
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %count
  br i1 %more, label %loop, label %done

done:
  %result = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  ret i32 %result
}

define amdgpu_kernel void @caller(i32 %step, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %product = call i32 @times(i32 %lane, i32 %step)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %product, ptr addrspace(1) %at
  ret void
}
