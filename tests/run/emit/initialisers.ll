; Variables that hold addresses, packed bits and nulls, under names that assembly has to quote.
; options: -O0
; run: --block 1 out:i32:4
; expect: 30 5 -1 0
@"v0" = internal addrspace(4) constant [3 x i32] [i32 10, i32 20, i32 30]
@"a \22name\22" = addrspace(1) global { i8, ptr addrspace(4) } { i8 1, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @"v0", i64 2) }
@bits = private addrspace(1) global <8 x i1> <i1 1, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0>
@null = weak addrspace(1) global ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))
@zeros = addrspace(1) global [1000 x i32] zeroinitializer
@last = alias i32, getelementptr (i32, ptr addrspace(1) @zeros, i64 999)

define amdgpu_kernel void @read(ptr addrspace(1) %out) {
  %address = load ptr addrspace(4), ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @"a \22name\22", i64 8)
  %element = load i32, ptr addrspace(4) %address
  %byte = load i8, ptr addrspace(1) @bits
  %wide = zext i8 %byte to i32
  %null = load i32, ptr addrspace(1) @null
  %zero = load i32, ptr addrspace(1) @last
  %a = insertelement <4 x i32> poison, i32 %element, i32 0
  %b = insertelement <4 x i32> %a, i32 %wide, i32 1
  %c = insertelement <4 x i32> %b, i32 %null, i32 2
  %d = insertelement <4 x i32> %c, i32 %zero, i32 3
  store <4 x i32> %d, ptr addrspace(1) %out, align 4
  ret void
}
