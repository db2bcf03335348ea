; One dword of the first call's result is the last argument of the second, whose others fill the low VGPRs. Its reload
; needs one register there, and not room for the whole result.
; options: --max-vgprs 48 -O0
; run: --grid 1 --block 1 out:u32:1
; expect: 107

define internal [20 x i32] @many() noinline {
  %result = insertvalue [20 x i32] zeroinitializer, i32 100, 1
  ret [20 x i32] %result
}

define internal i32 @ends([30 x i32] %others, i32 %last) noinline {
  %first = extractvalue [30 x i32] %others, 0
  %sum = add i32 %first, %last
  ret i32 %sum
}

define internal i32 @relay() noinline {
  %many = call [20 x i32] @many()
  %second = extractvalue [20 x i32] %many, 1
  %others = insertvalue [30 x i32] zeroinitializer, i32 7, 0
  %sum = call i32 @ends([30 x i32] %others, i32 %second)
  %twice = call i32 @ends([30 x i32] zeroinitializer, i32 %sum)
  ret i32 %twice
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %sum = call i32 @relay()
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
