; No alignment explains a gap of four bytes at offset 8.
; cpu: gfx1030
; expect: 0 0 0 0
; uncured: uninitialised: byte 8 of the data
v_mov_b32 v4, 0
v_mov_b32 v5, 0
v_mov_b32 v6, 0 ; cure
v_mov_b32 v7, 0
global_store_dwordx4 v1, v[4:7], s[2:3]
