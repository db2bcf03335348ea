; A linker may choose another body for a weak function, so its caller relies on the convention alone.
; options: -O0
; run: --block 1 in:i32:1,2,3,4,5,6,7,8 out:i32:1
; expect: 240
; asm: v[40:
define weak hidden i32 @inner(i32 %x, ptr addrspace(1) %from) noinline {
  %wide = load volatile <8 x i32>, ptr addrspace(1) %from
  %squares = mul <8 x i32> %wide, %wide
  %sum = call i32 @llvm.vector.reduce.add(<8 x i32> %squares)
  ret i32 %sum
}

define amdgpu_kernel void @caller(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <8 x i32>, ptr addrspace(1) %in, i32 %lane
  %held = load volatile <8 x i32>, ptr addrspace(1) %at
  %result = call i32 @inner(i32 %lane, ptr addrspace(1) %at)
  %sum = call i32 @llvm.vector.reduce.add(<8 x i32> %held)
  %both = add i32 %sum, %result
  store i32 %both, ptr addrspace(1) %out
  ret void
}
