; cpu: gfx1100 gfx1201
; expect: 2 1
v_dual_mov_b32 v2, 1 :: v_dual_mov_b32 v3, 2
v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2
global_store_b64 v1, v[2:3], s[2:3]
