; A kernel's register count covers a larger function that only a call cycle reaches, and that is defined last.
; run: --block 2 out:i32:2
; expect: 40 41
; asm: .amdhsa_uses_dynamic_stack 1
define amdgpu_kernel void @start(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %result = call i32 @ping(i32 3, i32 %lane)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %result, ptr addrspace(1) %at
  ret void
}

define internal i32 @ping(i32 %left, i32 %value) noinline {
  %fewer = sub i32 %left, 1
  %inner = call i32 @pong(i32 %fewer, i32 %value)
  %result = add i32 %inner, 10
  ret i32 %result
}

define internal i32 @pong(i32 %left, i32 %value) noinline {
  %is.last = icmp eq i32 %left, 0
  br i1 %is.last, label %leaf, label %again

again:
  %inner = call i32 @ping(i32 %left, i32 %value)
  ret i32 %inner

leaf:
  %result = call i32 @large(i32 %value)
  ret i32 %result
}

define internal i32 @large(i32 %value) noinline {
  %copy = call i32 asm "v_mov_b32 v99, $1\0Av_mov_b32 $0, v99", "=v,v,~{v99}"(i32 %value)
  %result = add i32 %copy, 10
  ret i32 %result
}
