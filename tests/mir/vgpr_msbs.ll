; RUN: wavec compile %s --cpu gfx1250 -O0 --low-vgprs 2 --stop-after=amdgpu-lower-vgpr-encoding | wavec check %s
; One switch serves until an operand needs other bits, and the bits are zero at a branch.

define amdgpu_kernel void @far(ptr addrspace(3) %row) "amdgpu-flat-work-group-size"="1,32" {
  ; CHECK-LABEL: name: 'far'
  ; CHECK: bb.0:
  ; CHECK-NEXT:   successors: %bb.1
  ; CHECK-NEXT:   S_SETREG_IMM32_B32 1, 1601, implicit-def $mode, implicit $mode
  ; CHECK-NEXT:   $sgpr64_sgpr65 = S_MOV_B64 0
  ; CHECK-NEXT:   V_NOP_e32 implicit $exec
  ; CHECK-NEXT:   GLOBAL_PREFETCH_B8_SADDR $sgpr64_sgpr65, undef $vgpr0, 0, 8, implicit $exec :: (load store unknown-size, align 1, addrspace 1)
  ; CHECK-NEXT:   $sgpr0 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0 :: (invariant load unknown-size, align 1, addrspace 1)
  ; CHECK-NEXT:   S_WAIT_KMCNT 0
  ; CHECK-NEXT:   $vgpr0 = V_MOV_B32_e32 $sgpr0, implicit $exec
  ; CHECK-EMPTY:
  ; CHECK-NEXT: bb.1:
  ; CHECK-NEXT:   successors: %bb.1
  ; CHECK-NEXT:   ; loop depth 1
  ; CHECK-NEXT:   S_SET_VGPR_MSB 68, implicit-def $mode
  ; CHECK-NEXT:   $vgpr256_vgpr257_vgpr258_vgpr259 = DS_READ_B128_gfx9 $vgpr0, 0, 0, implicit $exec :: (volatile load unknown-size, align 1, addrspace 3)
  ; CHECK-NEXT:   S_WAIT_DSCNT 0
  ; CHECK-NEXT:   $vgpr256 = V_LSHLREV_B32_e32 3, $vgpr256, implicit $exec
  ; CHECK-NEXT:   $vgpr257 = V_LSHLREV_B32_e32 3, $vgpr257, implicit $exec
  ; CHECK-NEXT:   $vgpr258 = V_LSHLREV_B32_e32 3, $vgpr258, implicit $exec
  ; CHECK-NEXT:   $vgpr259 = V_LSHLREV_B32_e32 3, $vgpr259, implicit $exec
  ; CHECK-NEXT:   DS_WRITE_B128_gfx9 $vgpr0, $vgpr256_vgpr257_vgpr258_vgpr259, 0, 0, implicit $exec :: (volatile store unknown-size, align 1, addrspace 3)
  ; CHECK-NEXT:   S_SET_VGPR_MSB 17408, implicit-def $mode
  ; CHECK-NEXT:   S_BRANCH %bb.1
entry:
  br label %loop
loop:
  %x = load volatile <4 x i32>, ptr addrspace(3) %row
  %y = shl <4 x i32> %x, splat (i32 3)
  store volatile <4 x i32> %y, ptr addrspace(3) %row
  br label %loop
}
