; targets: gfx1250
; error: `k` asks for clusters of 8,4,1 workgroups
define amdgpu_kernel void @k() "amdgpu-cluster-dims"="8,4,1" {
  ret void
}
