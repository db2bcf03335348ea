; cpu: gfx1201
; expect: 9
; uncured: missing wait: v2 is written
global_load_b32 v2, v1, s[2:3]
s_wait_dscnt 0
s_wait_loadcnt 0 ; cure
v_mov_b32 v2, 9
global_store_b32 v1, v2, s[2:3]
