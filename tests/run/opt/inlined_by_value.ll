; An inlined callee changes its own copy of a `byval` argument, and returns from two places.
; run: --block 2 out:i32:4
; expect: 5 -1 5 6
; asm-not: s_swappc_b64
define internal i32 @bump(ptr addrspace(5) byval(i32) %copy, i32 %amount) {
  %is.zero = icmp eq i32 %amount, 0
  br i1 %is.zero, label %refuse, label %add

refuse:
  ret i32 -1

add:
  %old = load i32, ptr addrspace(5) %copy
  %new = add i32 %old, %amount
  store i32 %new, ptr addrspace(5) %copy
  ret i32 %new
}

define amdgpu_kernel void @caller(ptr addrspace(1) %out) {
  %variable = alloca i32, addrspace(5)
  store i32 5, ptr addrspace(5) %variable
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %bumped = call i32 @bump(ptr addrspace(5) byval(i32) %variable, i32 %lane)
  %kept = load i32, ptr addrspace(5) %variable
  %first = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %lane, i32 0
  %second = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %lane, i32 1
  store i32 %kept, ptr addrspace(1) %first
  store i32 %bumped, ptr addrspace(1) %second
  ret void
}
