; A constant leaves an index that cannot overflow, and stays in one that wraps.
; run: --block 1 i32:2147483647 i32:-2147483643 in:i32:10,11,12,13,14,15 out:i32:2
; expect: 13 12
define amdgpu_kernel void @split(i32 %large, i32 %small, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %less = add nsw i32 %large, -1
  %index = add nsw i32 %less, %small
  %at = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %index
  %first = load i32, ptr addrspace(1) %at
  %next = add i32 %large, 2
  %wrapped = shl i32 %next, 1
  %other.at = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %wrapped
  %second = load i32, ptr addrspace(1) %other.at
  %low = insertelement <2 x i32> poison, i32 %first, i32 0
  %both = insertelement <2 x i32> %low, i32 %second, i32 1
  store <2 x i32> %both, ptr addrspace(1) %out, align 4
  ret void
}
