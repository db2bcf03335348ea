; Neither step overflows, but the sum of the two constants does, in 32 bits and in 64.
; options: -O0
; run: --block 1 out:i64:2 i32:2147483647 i64:9223372036854775807
; expect: -852516353 -1
define amdgpu_kernel void @descend(ptr addrspace(1) %out, i32 %x, i64 %y) {
  %natural = and i32 %x, 2147483647
  %lower = add nsw i32 %natural, -2000000000
  %lowest = add nsw i32 %lower, -1000000000
  %wide = sext i32 %lowest to i64
  store i64 %wide, ptr addrspace(1) %out
  %long = and i64 %y, 9223372036854775807
  %less = add nsw i64 %long, -6000000000000000000
  %least = add nsw i64 %less, -6000000000000000000
  %sign = ashr i64 %least, 63
  %next = getelementptr i64, ptr addrspace(1) %out, i32 1
  store i64 %sign, ptr addrspace(1) %next
  ret void
}
