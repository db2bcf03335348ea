; Every workgroup waits for all, so more must be let in than usually run together.
; cpu: gfx1030
; grid: 20
; expect: 20
; uncured: deadlock
v_mov_b32 v2, 1
global_atomic_add v1, v2, s[2:3]
s_mov_b32 s8, 21
s_mov_b32 s8, 20 ; cure
spin:
global_load_dword v3, v1, s[2:3] glc
s_waitcnt vmcnt(0)
v_cmp_ne_u32 vcc_lo, s8, v3
s_cbranch_vccnz spin
