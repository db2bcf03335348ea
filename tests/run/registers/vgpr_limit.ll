; The attribute keeps the compiler below v20, with AGPRs too, so assembly may keep a value in v21.
; targets: gfx90a gfx942 gfx1100
; run: --block 1 out:i32:32
; expect: 9 0*31
define amdgpu_kernel void @keep(ptr addrspace(1) %out) "amdgpu-num-vgpr"="20" "amdgpu-flat-work-group-size"="1,64" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  call void asm sideeffect "v_mov_b32 v21, 9", "~{v21}"()
  %row = load volatile <32 x i32>, ptr addrspace(1) %at, align 4
  store volatile <32 x i32> %row, ptr addrspace(1) %at, align 4
  %kept = call i32 asm sideeffect "v_mov_b32 $0, v21", "=v"()
  store i32 %kept, ptr addrspace(1) %at
  ret void
}
