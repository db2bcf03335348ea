; cpu: gfx1030
; block: 64
; lds: 256
; expect: 32 33
; uncured: race
ds_write_b32 v1, v1
s_barrier
ds_write_b32 v1, v0
v_xor_b32 v2, 128, v1
s_barrier ; cure
ds_read_b32 v2, v2
s_waitcnt lgkmcnt(0)
global_store_dword v1, v2, s[2:3]
