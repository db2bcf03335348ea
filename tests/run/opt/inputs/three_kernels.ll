@seed = internal addrspace(1) global i32 7
@table = internal addrspace(1) global [1 x ptr] [ptr @plus_nine]
@scratch = internal addrspace(3) global i32 undef

define internal i32 @triple(i32 %x) noinline {
  store volatile i32 %x, ptr addrspace(3) @scratch
  %same = load volatile i32, ptr addrspace(3) @scratch
  %y = mul i32 %same, 3
  ret i32 %y
}

define internal i32 @plus_nine(i32 %x) {
  %tripled = call i32 @triple(i32 %x)
  %y = add i32 %tripled, 9
  ret i32 %y
}

define amdgpu_kernel void @direct(ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(1) @seed
  %y = call i32 @triple(i32 %x)
  store i32 %y, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @through_table(ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(1) @seed
  %function = load ptr, ptr addrspace(1) @table
  %y = call i32 %function(i32 %x)
  store i32 %y, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @plain(ptr addrspace(1) %out) {
  %x = load i32, ptr addrspace(1) @seed
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define void @unreached_ping() {
  call void @unreached_pong()
  ret void
}

define void @unreached_pong() {
  call void @unreached_ping()
  ret void
}
