; A copy in a loop may find any number in flight.
; targets: gfx1250
; asm: s_wait_tensorcnt 0xa
define amdgpu_kernel void @many(i32 %count) {
entry:
  br label %loop
loop:
  %done = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.amdgcn.tensor.load.to.lds.d2(<4 x i32> zeroinitializer, <8 x i32> zeroinitializer, i32 0)
  %next = add i32 %done, 1
  %is_last = icmp eq i32 %next, %count
  br i1 %is_last, label %exit, label %loop
exit:
  ret void
}
