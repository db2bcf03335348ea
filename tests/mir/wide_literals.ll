; RUN: wavec compile %s --cpu gfx1250 -O0 --stop-after=wide-literals | wavec check %s
; A constant of 64 bits is one move.

define i64 @mix(i64 %x) {
  ; CHECK-LABEL: name: 'mix'
  ; CHECK: bb.0:
  ; CHECK-NEXT:   successors:
  ; CHECK-NEXT:   $sgpr0_sgpr1 = S_MOV_B64 -7046029254386353131
  ; CHECK-NEXT:   $vgpr0_vgpr1 = V_MUL_U64_e32 $sgpr0_sgpr1, $vgpr0_vgpr1, implicit $exec
  ; CHECK-NEXT:   S_SETPC_B64_return $sgpr30_sgpr31, implicit $vgpr0, implicit $vgpr1
  %product = mul i64 %x, u0x9e3779b97f4a7c15
  ret i64 %product
}
