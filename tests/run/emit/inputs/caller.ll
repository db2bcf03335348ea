; Passes more than the argument registers hold, and keeps values alive across the call.
declare hidden i32 @callee(<32 x i32>, i32, ptr addrspace(5) byval(i32))

define amdgpu_kernel void @caller(ptr addrspace(1) %out) {
  %slot = alloca i32, addrspace(5)
  store i32 1000, ptr addrspace(5) %slot
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %result = call i32 @callee(<32 x i32> splat (i32 2), i32 30, ptr addrspace(5) byval(i32) %slot)
  %sum = add i32 %result, %lane
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %at
  ret void
}
