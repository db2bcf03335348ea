; cpu: gfx1030
; block: 64
; lds: 4
; expect: 7
; uncured: race
v_mov_b32 v2, 0
v_mov_b32 v0, 7 ; cure
ds_write_b32 v2, v0
ds_read_b32 v3, v2
s_waitcnt lgkmcnt(0)
global_store_dword v2, v3, s[2:3]
