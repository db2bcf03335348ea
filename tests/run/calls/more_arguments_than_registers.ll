; The convention passes more VGPRs than the caller asks for, and reloads still find room beside them.
; run: --block 1 in:i32:1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32 out:i32:1
; expect: 1056
; options: -O0
define hidden i32 @total(<32 x i32> %values) noinline {
  %sum = call i32 @llvm.vector.reduce.add(<32 x i32> %values)
  ret i32 %sum
}

define amdgpu_kernel void @caller(ptr addrspace(1) %in, ptr addrspace(1) %out) "amdgpu-num-vgpr"="12" {
  %values = load volatile <32 x i32>, ptr addrspace(1) %in
  %theirs = call i32 @total(<32 x i32> %values)
  %own = call i32 @llvm.vector.reduce.add(<32 x i32> %values)
  %both = add i32 %own, %theirs
  store i32 %both, ptr addrspace(1) %out
  ret void
}
