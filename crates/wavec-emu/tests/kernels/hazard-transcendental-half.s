; cpu: gfx1100
; expect: 0x3c003800
; uncured: hazard: trans-then-valu
v_mov_b32 v2, 0x3c004000
v_rcp_f16 v2.l, v2.l
v_mov_b16 v3.h, v2.h
s_waitcnt_depctr 0xfff ; cure
v_mov_b16 v3.l, v2.l
global_store_b32 v1, v3, s[2:3]
