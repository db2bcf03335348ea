; The kernel's workgroup spans two compute units, so the callee's acquire has a cache to invalidate.
; targets: gfx1030 gfx1100
; asm: buffer_gl0_inv
define internal void @acquire() noinline "target-features"="+cumode" {
  fence syncscope("workgroup") acquire
  ret void
}

define amdgpu_kernel void @spread() {
  call void @acquire()
  ret void
}
