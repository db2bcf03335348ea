; Only the low 16 bits of the count are the instruction's. Here they say vmcnt(0).
; targets: gfx942 gfx950
; asm: s_waitcnt vmcnt(0)
; run: --block 1 in:i32:7 out:i32:1
; expect: 7
define amdgpu_kernel void @copy(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %value = load volatile i32, ptr addrspace(1) %in
  call void @llvm.amdgcn.s.waitcnt(i32 -49168)
  store i32 %value, ptr addrspace(1) %out
  ret void
}
