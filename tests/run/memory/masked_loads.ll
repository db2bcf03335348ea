; Arithmetic on a masked load moves down past the next one.
; run: --block 4 in:i32:1,2,3,4,5 out:i32:4 out:i32:4
; expect: 5 9 13 12
; expect: 3 6 9 12
define amdgpu_kernel void @window(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(1) %odd) local_unnamed_addr {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %has_first = icmp ult i32 %lane, 4
  br i1 %has_first, label %first, label %between

first:
  %a = load i32, ptr addrspace(1) %at
  br label %between

between:
  %a_or_zero = phi i32 [ %a, %first ], [ 0, %entry ]
  %scaled = mul i32 %a_or_zero, 3
  %has_second = icmp ult i32 %lane, 3
  br i1 %has_second, label %second, label %exit

second:
  %next = getelementptr i32, ptr addrspace(1) %at, i32 1
  %b = load i32, ptr addrspace(1) %next
  br label %exit

exit:
  %b_or_zero = phi i32 [ %b, %second ], [ 0, %between ]
  %sum = add i32 %scaled, %b_or_zero
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %to
  %other = getelementptr i32, ptr addrspace(1) %odd, i32 %lane
  store i32 %scaled, ptr addrspace(1) %other
  ret void
}
