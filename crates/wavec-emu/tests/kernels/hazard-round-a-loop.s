; cpu: gfx900
; block: 4
; expect: 3 2 1 0
; uncured: hazard: vgpr-then-dpp
s_mov_b32 s8, 3
v_mov_b32 v2, v0
s_nop 1
again:
v_mov_b32_dpp v3, v2 quad_perm:[3,2,1,0] row_mask:0xf bank_mask:0xf
s_sub_u32 s8, s8, 1
s_cmp_lg_u32 s8, 0
v_mov_b32 v2, v3
s_nop 0 ; cure
s_cbranch_scc1 again
global_store_dword v1, v2, s[2:3]
