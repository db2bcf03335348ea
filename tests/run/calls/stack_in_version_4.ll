; Version 4 has no stack that grows, so the kernel reserves room.
; asm: .amdhsa_private_segment_fixed_size 4096
; run: --block 1 out:i32:1 i32:900
; expect: 7
define amdgpu_kernel void @last(ptr addrspace(1) %out, i32 %count) {
  %array = alloca i32, i32 %count, addrspace(5)
  %index = add i32 %count, -1
  %place = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store volatile i32 7, ptr addrspace(5) %place
  %value = load volatile i32, ptr addrspace(5) %place
  store i32 %value, ptr addrspace(1) %out
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}
