; clang keeps a class's table in global memory, and calls through pointers of that space.
; run: --block 2 out:i32:2
; expect: 10 25
@table = internal addrspace(1) constant { [2 x ptr addrspace(1)] } { [2 x ptr addrspace(1)] [ptr addrspace(1) addrspacecast (ptr @twice to ptr addrspace(1)), ptr addrspace(1) addrspacecast (ptr @square to ptr addrspace(1))] }

define internal i32 @twice(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}

define internal i32 @square(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}

define amdgpu_kernel void @dispatch(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr ptr addrspace(1), ptr addrspace(1) getelementptr inbounds inrange(0, 16) ({ [2 x ptr addrspace(1)] }, ptr addrspace(1) @table, i32 0, i32 0, i32 0), i32 %lane
  %method = load ptr addrspace(1), ptr addrspace(1) %slot
  %result = call noundef addrspace(1) i32 %method(i32 5)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %place
  ret void
}
