; A scalar load aligns each part of its address by itself, and takes no negative offset. The parts here are: an odd base
; and an odd constant, an odd base and an odd register, and a base with a constant below it.
; run: --block 1 in:i32:10,20,30,40 out:i32:3 i64:3 i32:9 i64:2
; expect: 20 40 20
define amdgpu_kernel void @parts(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, i64 %odd, i32 %more, i64 %index) {
  %base = getelementptr i8, ptr addrspace(1) %in, i64 %odd
  %first_at = getelementptr i8, ptr addrspace(1) %base, i64 1
  %first = load i32, ptr addrspace(1) %first_at, align 4
  %wide = zext i32 %more to i64
  %second_at = getelementptr i8, ptr addrspace(1) %base, i64 %wide
  %second = load i32, ptr addrspace(1) %second_at, align 4
  %element = getelementptr i32, ptr addrspace(1) %in, i64 %index
  %third_at = getelementptr i32, ptr addrspace(1) %element, i64 -1
  %third = load i32, ptr addrspace(1) %third_at, align 4
  %one = insertelement <3 x i32> poison, i32 %first, i32 0
  %two = insertelement <3 x i32> %one, i32 %second, i32 1
  %all = insertelement <3 x i32> %two, i32 %third, i32 2
  store <3 x i32> %all, ptr addrspace(1) %out, align 4
  ret void
}
