; A distance from the variable that holds it, in 64 bits and in 32, and one between two others.
; run: --block 1 out:i32:3
; expect: 41 41 43
@first = protected addrspace(1) constant i32 41
@second = protected addrspace(1) constant i32 43
@record = protected addrspace(1) global { i64, i64, i32 } { i64 sub (i64 ptrtoint (ptr addrspace(1) @first to i64), i64 ptrtoint (ptr addrspace(1) @record to i64)), i64 sub (i64 ptrtoint (ptr addrspace(1) @second to i64), i64 ptrtoint (ptr addrspace(1) @first to i64)), i32 trunc (i64 sub (i64 ptrtoint (ptr addrspace(1) @first to i64), i64 ptrtoint (ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @record, i64 16) to i64)) to i32) }

define internal i32 @at(ptr addrspace(1) %origin, i64 %distance) noinline {
  %place = getelementptr i8, ptr addrspace(1) %origin, i64 %distance
  %value = load volatile i32, ptr addrspace(1) %place
  ret i32 %value
}

define amdgpu_kernel void @follow(ptr addrspace(1) %out) {
  %record = load volatile { i64, i64, i32 }, ptr addrspace(1) @record
  %long = extractvalue { i64, i64, i32 } %record, 0
  %between = extractvalue { i64, i64, i32 } %record, 1
  %short = extractvalue { i64, i64, i32 } %record, 2
  %widened = sext i32 %short to i64
  %a = call i32 @at(ptr addrspace(1) @record, i64 %long)
  %b = call i32 @at(ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @record, i64 16), i64 %widened)
  %c = call i32 @at(ptr addrspace(1) @first, i64 %between)
  %x = insertelement <3 x i32> poison, i32 %a, i32 0
  %y = insertelement <3 x i32> %x, i32 %b, i32 1
  %z = insertelement <3 x i32> %y, i32 %c, i32 2
  store <3 x i32> %z, ptr addrspace(1) %out, align 4
  ret void
}
