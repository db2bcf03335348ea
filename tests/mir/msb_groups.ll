; RUN: wavec compile %s --cpu gfx1250 -O0 --low-vgprs 4 --disable-pass=machine-scheduler --stop-after=group-by-vgpr-msbs | wavec check %s
; Two chains take turns, one in low VGPRs and one in high ones. Each then runs on by itself.

define amdgpu_kernel void @chains(ptr addrspace(3) %row) "amdgpu-flat-work-group-size"="1,32" {
  ; CHECK-LABEL: name: 'chains'
  ; CHECK: bb.0:
  ; CHECK-NEXT:   successors:
  ; CHECK-NEXT:   $sgpr0 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0 :: (invariant load unknown-size, align 1, addrspace 1)
  ; CHECK-NEXT:   $vgpr260 = V_LSHL_ADD_U32_e64 $vgpr0, 2, $sgpr0, implicit $exec
  ; CHECK-NEXT:   $vgpr0_vgpr1_vgpr2_vgpr3 = DS_READ_B128_gfx9 $vgpr260, 0, 0, implicit $exec :: (volatile load unknown-size, align 1, addrspace 3)
  ; CHECK-NEXT:   $vgpr256_vgpr257_vgpr258_vgpr259 = DS_READ_B128_gfx9 $vgpr260, 16, 0, implicit $exec :: (volatile load unknown-size, align 1, addrspace 3)
  ; CHECK-NEXT:   $vgpr261 = DS_READ_B32_gfx9 $vgpr260, 0, 0, implicit $exec :: (volatile load unknown-size, align 1, addrspace 3)
  ; CHECK-NEXT:   $vgpr261 = V_FRACT_F32_e32 $vgpr261, implicit $mode, implicit $exec
  ; CHECK-NEXT:   $vgpr261 = V_FLOOR_F32_e32 $vgpr261, implicit $mode, implicit $exec
  ; CHECK-NEXT:   $vgpr0 = V_FRACT_F32_e32 $vgpr0, implicit $mode, implicit $exec
  ; CHECK-NEXT:   $vgpr0 = V_FLOOR_F32_e32 $vgpr0, implicit $mode, implicit $exec
  ; CHECK-NEXT:   DS_WRITE_B128_gfx9 $vgpr260, $vgpr0_vgpr1_vgpr2_vgpr3, 0, 0, implicit $exec :: (volatile store unknown-size, align 1, addrspace 3)
  ; CHECK-NEXT:   DS_WRITE_B128_gfx9 $vgpr260, $vgpr256_vgpr257_vgpr258_vgpr259, 16, 0, implicit $exec :: (volatile store unknown-size, align 1, addrspace 3)
  ; CHECK-NEXT:   DS_WRITE_B32_gfx9 $vgpr260, $vgpr261, 0, 0, implicit $exec :: (volatile store unknown-size, align 1, addrspace 3)
  ; CHECK-NEXT:   S_ENDPGM 0
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr float, ptr addrspace(3) %row, i32 %lane
  %wide = load volatile <8 x float>, ptr addrspace(3) %cell
  %near = load volatile float, ptr addrspace(3) %cell
  %a0 = extractelement <8 x float> %wide, i32 0
  %a1 = call float @llvm.amdgcn.fract(float %a0)
  %b1 = call float @llvm.amdgcn.fract(float %near)
  %a2 = call float @llvm.floor(float %a1)
  %b2 = call float @llvm.floor(float %b1)
  %changed = insertelement <8 x float> %wide, float %a2, i32 0
  store volatile <8 x float> %changed, ptr addrspace(3) %cell
  store volatile float %b2, ptr addrspace(3) %cell
  ret void
}
