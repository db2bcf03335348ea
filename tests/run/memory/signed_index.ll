; Each lane's index is a signed dword from a base that all share. gfx1250 scales it in the instruction.
; run: --block 4 in:i32:10,11,12,13,14,15,16,17 i32:-3 out:i32:4
; expect: 14 11 8 5
define amdgpu_kernel void @back(ptr addrspace(1) %in, i32 %step, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %index = mul i32 %lane, %step
  %third = sdiv i32 %index, 3
  %middle = getelementptr i32, ptr addrspace(1) %in, i32 4
  %word = getelementptr i32, ptr addrspace(1) %middle, i32 %third
  %x = load i32, ptr addrspace(1) %word
  %four = shl i32 %third, 2
  %byte = getelementptr i8, ptr addrspace(1) %middle, i32 %four
  %low = load volatile i8, ptr addrspace(1) %byte
  %y = zext i8 %low to i32
  %both = add i32 %x, %y
  %less = add i32 %both, %third
  %result = sub i32 %less, 14
  %last = getelementptr i32, ptr addrspace(1) %out, i32 3
  %back = sub i32 -3, %third
  %place = getelementptr i32, ptr addrspace(1) %last, i32 %back
  store i32 %result, ptr addrspace(1) %place
  ret void
}
