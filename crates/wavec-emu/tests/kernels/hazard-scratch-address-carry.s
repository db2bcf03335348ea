; The two low bits of the vector part and of the scalar part carry.
; cpu: gfx1100
; scratch: 16
; expect: 3
; uncured: hazard: scratch-address-carry: 
v_mov_b32 v2, 3
s_mov_b32 s6, 1
s_mov_b32 s6, 4 ; cure
scratch_store_b8 v2, v2, s6
global_store_b32 v1, v2, s[2:3]
