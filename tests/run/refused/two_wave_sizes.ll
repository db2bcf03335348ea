; Inlining must not hide that the callee counts on another wave size.
; targets: gfx1100
; error: so one cannot call the other
define internal i32 @lane() "target-features"="+wavefrontsize32" {
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  ret i32 %lane
}

define amdgpu_kernel void @wide(ptr addrspace(1) %out) "target-features"="+wavefrontsize64" {
  %lane = call i32 @lane()
  store i32 %lane, ptr addrspace(1) %out
  ret void
}
