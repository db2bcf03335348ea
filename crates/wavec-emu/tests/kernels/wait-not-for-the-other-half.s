; A 16-bit instruction leaves the high half of its registers alone, so a load may be filling it.
; cpu: gfx1201
; expect: 0x30002
; uncured: missing wait
v_mov_b32 v2, 1
global_load_d16_hi_b16 v2, v1, s[2:3] offset:12
v_add_nc_u16 v2, v2, v2
s_wait_loadcnt 0 ; cure
global_store_b32 v1, v2, s[2:3]
