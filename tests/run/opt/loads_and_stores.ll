; A load is not reused across a store that may be to the same place, on one path or round a loop.
; run: --block 1 i32:0 out:i32:2
; expect: 3 3
define amdgpu_kernel void @reuse(i32 %zero, ptr addrspace(1) %out) {
entry:
  %alias = getelementptr i32, ptr addrspace(1) %out, i32 %zero
  %limit = add i32 %zero, 3
  store i32 0, ptr addrspace(1) %out
  br label %loop

loop:
  %seen = load i32, ptr addrspace(1) %out
  %next = add i32 %seen, 1
  %is.below = icmp ult i32 %seen, %limit
  br i1 %is.below, label %write, label %join

write:
  store i32 %next, ptr addrspace(1) %alias
  br label %join

join:
  %now = load i32, ptr addrspace(1) %out
  %is.changed = icmp ne i32 %now, %seen
  br i1 %is.changed, label %loop, label %done

done:
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %now, ptr addrspace(1) %second
  ret void
}
