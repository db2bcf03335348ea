; A `long double` may be declared, kept and copied. These are 1.0 in two formats.
; run: --block 1 out:u16:13
; expect: 0*7 16383 0 0 0 32768 16383
declare ppc_fp128 @unused(ppc_fp128)

@extended = internal addrspace(1) global x86_fp80 0xK3FFF8000000000000000

define amdgpu_kernel void @copy(ptr addrspace(1) %out) {
  %slot = alloca fp128, addrspace(5)
  store fp128 0xL00000000000000003FFF000000000000, ptr addrspace(5) %slot
  %quad = load fp128, ptr addrspace(5) %slot
  store fp128 %quad, ptr addrspace(1) %out
  %extended = load volatile x86_fp80, ptr addrspace(1) @extended
  %next = getelementptr fp128, ptr addrspace(1) %out, i32 1
  store x86_fp80 %extended, ptr addrspace(1) %next
  ret void
}
