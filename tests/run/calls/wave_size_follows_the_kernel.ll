; Callees with no wave size run in the waves of the kernel, whether it calls them by name or through a pointer.
; targets: gfx1030 gfx1100 gfx1201
; run: --block 64 out:i32:64
; expect: 0*50 3*14
@chosen = internal addrspace(1) global ptr @add_two

define internal void @add(ptr addrspace(1) %place, i32 %lane, i32 %amount) noinline {
  %is_high = icmp uge i32 %lane, 50
  br i1 %is_high, label %write, label %end
write:
  %old = load i32, ptr addrspace(1) %place
  %new = add i32 %old, %amount
  store i32 %new, ptr addrspace(1) %place
  br label %end
end:
  ret void
}

define internal void @add_two(ptr addrspace(1) %place, i32 %lane) noinline {
  call void @add(ptr addrspace(1) %place, i32 %lane, i32 2)
  ret void
}

define internal void @add_one(ptr addrspace(1) %place, i32 %lane) noinline {
  %is_high = icmp uge i32 %lane, 50
  br i1 %is_high, label %write, label %end
write:
  store i32 1, ptr addrspace(1) %place
  br label %end
end:
  ret void
}

define amdgpu_kernel void @wide(ptr addrspace(1) %out) "target-features"="+wavefrontsize64" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  call void @add_one(ptr addrspace(1) %place, i32 %lane)
  %callee = load volatile ptr, ptr addrspace(1) @chosen
  call void %callee(ptr addrspace(1) %place, i32 %lane)
  ret void
}
