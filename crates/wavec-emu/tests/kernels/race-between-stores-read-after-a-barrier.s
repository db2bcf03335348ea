; cpu: gfx1030
; block: 64
; lds: 4
; expect: 7
; uncured: race: LDS address 0x0 is written
v_mov_b32 v2, 0
ds_write_b32 v2, v0
s_barrier
v_mov_b32 v3, 7
ds_write_b32 v2, v3 ; cure
s_barrier
ds_read_b32 v3, v2
s_waitcnt lgkmcnt(0)
global_store_dword v2, v3, s[2:3]
