; The last of eight is harmless while the wave owns more.
; cpu: gfx90a gfx942 gfx950
; vgprs: 16
; expect: 4 0
; uncured: hazard: shift-amount-in-last-vgpr
v_mov_b32 v7, 2
v_mov_b32 v15, 2
s_branch past ; cure
v_lshlrev_b64 v[2:3], v15, 1
past:
v_lshlrev_b64 v[2:3], v7, 1
global_store_dwordx2 v1, v[2:3], s[2:3]
