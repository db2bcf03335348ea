; A callee that names a smaller workgroup than its kernel's still sees every bit of the work-item's id.
; run: --block 200 out:i32:1
; expect: 199
define internal i32 @id() noinline "amdgpu-flat-work-group-size"="1,32" !reqd_work_group_size !0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = and i32 %id, 255
  %is_small = icmp ult i32 %low, 128
  %kept = select i1 %is_small, i32 0, i32 %low
  ret i32 %kept
}

define amdgpu_kernel void @largest(ptr addrspace(1) %out) {
  %id = call i32 @id()
  %old = atomicrmw max ptr addrspace(1) %out, i32 %id monotonic
  ret void
}

!0 = !{i32 1, i32 1, i32 1}
