; The callee reads the heap's pointer, though the kernel denies it. Nothing reads the hostcall buffer's.
; targets: gfx942
; asm: hidden_heap_v1
; asm-not: hidden_hostcall_buffer
; asm-not: hidden_multigrid_sync_arg
define internal i64 @heap_or_offset(i1 %which) noinline {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %heap_at = getelementptr i64, ptr addrspace(4) %hidden, i64 12
  %heap = load i64, ptr addrspace(4) %heap_at
  %distance = select i1 %which, i64 40, i64 48
  %offset_at = getelementptr i8, ptr addrspace(4) %hidden, i64 %distance
  %offset = load i64, ptr addrspace(4) %offset_at
  %sum = add i64 %heap, %offset
  ret i64 %sum
}

define amdgpu_kernel void @ask(ptr addrspace(1) %out, i1 %which) "amdgpu-no-heap-ptr" {
  %value = call i64 @heap_or_offset(i1 %which)
  store i64 %value, ptr addrspace(1) %out
  ret void
}
