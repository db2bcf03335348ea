; Each round stores what the round before loaded, after a fence.
; options: -O0
; run: --block 1 in:i32:5,6,7,8 out:i32:4
; expect: -1 5 6 7
define amdgpu_kernel void @delayed(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %earlier = phi i32 [ -1, %entry ], [ %loaded, %loop ]
  fence syncscope("workgroup") acquire
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %i
  store i32 %earlier, ptr addrspace(1) %to
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %loaded = load i32, ptr addrspace(1) %from
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 4
  br i1 %again, label %loop, label %exit

exit:
  ret void
}
