; (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24, which only a fused multiply-add keeps.
; options: --fp-contract
; run: --block 1 in:u32:0x3f800800 u32:0x3f801000 out:u32:1
; expect: 864026624
define amdgpu_kernel void @residue(ptr addrspace(1) %in, float %y, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr float, ptr addrspace(1) %in, i32 %lane
  %x = load float, ptr addrspace(1) %from
  %square = fmul float %x, %x
  %rest = fsub float %square, %y
  store float %rest, ptr addrspace(1) %out
  ret void
}
