; Reading a lane of a constant gives that constant only in selection, where SDWA then needs a register for it.
; run: --block 1 i32:0 out:i32:1
; expect: -1073741824
define amdgpu_kernel void @low_half(i32 %lane, ptr addrspace(1) %out) {
  %word = call i32 @llvm.amdgcn.readlane.i32(i32 -2, i32 %lane)
  %half = trunc i32 %word to i16
  %number = sitofp i16 %half to float
  store float %number, ptr addrspace(1) %out
  ret void
}
