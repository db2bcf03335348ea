; Each lane recurses to its own depth, and none takes stack.
; options:
; options: -O0
; run: --block 3 out:i32:3
; expect: 0 4501500 18003000
define internal i32 @sum(i32 %rest, i32 %total) noinline {
  %slot = alloca i32, addrspace(5)
  store volatile i32 %rest, ptr addrspace(5) %slot
  %is_done = icmp eq i32 %rest, 0
  br i1 %is_done, label %done, label %again
again:
  %less = add i32 %rest, -1
  %more = add i32 %total, %rest
  %result = musttail call i32 @sum(i32 %less, i32 %more)
  ret i32 %result
done:
  ret i32 %total
}

define amdgpu_kernel void @triangles(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %depth = mul i32 %lane, 3000
  %sum = call i32 @sum(i32 %depth, i32 0)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %place
  ret void
}
