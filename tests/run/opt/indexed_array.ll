; A small array that each lane indexes in its own way becomes registers.
; run: --block 4 out:i32:4
; expect: 11 12 13 99
; asm: .amdhsa_private_segment_fixed_size 0
define amdgpu_kernel void @indexed(ptr addrspace(1) %out) {
  %array = alloca [4 x i32], addrspace(5)
  store <4 x i32> <i32 10, i32 11, i32 12, i32 13>, ptr addrspace(5) %array, align 4
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %across = xor i32 %lane, 3
  %written = getelementptr [4 x i32], ptr addrspace(5) %array, i32 0, i32 %across
  store i32 99, ptr addrspace(5) %written
  %after = add i32 %lane, 1
  %next = and i32 %after, 3
  %is.one = icmp eq i32 %lane, 1
  %index = select i1 %is.one, i32 0, i32 %next
  %read = getelementptr i32, ptr addrspace(5) %array, i32 %index
  %value = load i32, ptr addrspace(5) %read
  %bonus = select i1 %is.one, i32 2, i32 0
  %result = add i32 %value, %bonus
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %at
  ret void
}
