; cpu: gfx1100
; lds: 16
; expect: 0
; uncured: out of bounds: the base
; always: the access would go to another memory
s_mov_b64 s[8:9], src_shared_base
v_mov_b32 v2, -4
v_add_nc_u32 v3, s9, -1
v_mov_b32 v2, 0 ; cure
v_mov_b32 v3, s9 ; cure
flat_store_b32 v[2:3], v1 offset:8
