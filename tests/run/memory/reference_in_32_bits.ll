; A `byref` argument may be a 32-bit constant pointer.
; asm: s_endpgm
define amdgpu_kernel void @read(ptr addrspace(1) %out, ptr addrspace(6) byref(i64) %argument) {
  %value = load i64, ptr addrspace(6) %argument
  store i64 %value, ptr addrspace(1) %out
  ret void
}
