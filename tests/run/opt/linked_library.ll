; Only what is used comes from a library, its local names do not meet the module's, and its switches follow the target.
; options: --link inputs/library.ll
; run: --block 3 out:i32:3
; expect: 107 207 307
; asm-not: never_used
declare i32 @look_up(i32)

define internal i32 @helper() {
  ret i32 7
}

define amdgpu_kernel void @user(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %theirs = call i32 @look_up(i32 %lane)
  %ours = call i32 @helper()
  %sum = add i32 %theirs, %ours
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %at
  ret void
}
