; targets: gfx1250
; error: `k` needs 17 named barriers, and a workgroup can have 16
@barriers = internal addrspace(3) global [17 x target("amdgcn.named.barrier", 0)] poison
define amdgpu_kernel void @k() {
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @barriers)
  ret void
}
