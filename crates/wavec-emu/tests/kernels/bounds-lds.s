; cpu: gfx1100
; lds: 16
; expect: 0
; uncured: out of bounds: a write of 4 bytes at LDS address 0xd
v_mov_b32 v2, 13
v_mov_b32 v2, 12 ; cure
ds_store_b32 v2, v1
