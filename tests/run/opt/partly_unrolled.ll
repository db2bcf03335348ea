; After a loop that is unrolled by a divisor, a phi has the value of the last round's start.
; run: --block 1 i32:3 out:i32:2
; expect: 1495503 1498500
define amdgpu_kernel void @partly(i32 %scale, ptr addrspace(1) %out) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %term = mul i32 %i, %scale
  %sum.next = add i32 %sum, %term
  %i.next = add i32 %i, 1
  %more = icmp ne i32 %i.next, 1000
  br i1 %more, label %loop, label %done

done:
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %sum, ptr addrspace(1) %out
  store i32 %sum.next, ptr addrspace(1) %second
  ret void
}
