; cpu: gfx1100 gfx1201
; scratch: 16
; expect: 0
; uncured: out of bounds: a write of 4 bytes at scratch address 0x10
v_mov_b32 v2, 16
v_mov_b32 v2, 12 ; cure
scratch_store_b32 v2, v1, off
