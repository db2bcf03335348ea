; A pointer that is stored may be read anywhere, so only what the kernel itself waives is left out.
; targets: gfx942
; asm: hidden_hostcall_buffer
; asm-not: hidden_heap_v1
define amdgpu_kernel void @publish(ptr addrspace(1) %out) "amdgpu-no-heap-ptr" {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  store ptr addrspace(4) %hidden, ptr addrspace(1) %out
  ret void
}
