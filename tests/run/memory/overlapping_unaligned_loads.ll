; Loads at bytes 16 and 22 are not neighbours, though one at byte 14 overlaps both.
; run: --block 1 in:u16:0,1,2,3,4,5,6,7,8,9,10,11,12 out:u16:8
; expect: 11 12 9 10 11 12 8 9
define amdgpu_kernel void @overlapping(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %at14 = getelementptr i8, ptr addrspace(1) %in, i32 14
  %wide = load <3 x i32>, ptr addrspace(1) %at14, align 2
  %at16 = getelementptr i8, ptr addrspace(1) %in, i32 16
  %aligned = load i32, ptr addrspace(1) %at16
  %at22 = getelementptr i8, ptr addrspace(1) %in, i32 22
  %unaligned = load i32, ptr addrspace(1) %at22, align 2
  store <3 x i32> %wide, ptr addrspace(1) %out
  %last = getelementptr i8, ptr addrspace(1) %out, i32 12
  store i32 %aligned, ptr addrspace(1) %last
  store i32 %unaligned, ptr addrspace(1) %out
  ret void
}
