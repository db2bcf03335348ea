; cpu: gfx1100
; expect: -1 0x80000000 1.0 0x7fff0002
v_add_nc_u32 v2, -2, 5 clamp
v_sub_nc_i32 v3, 0x80000001, 5 clamp
v_mul_f32 v4, -|4.0|, -0.5 clamp
v_mov_b32 v5, 0x70000001
v_pk_add_i16 v5, v5, v5 clamp
global_store_b128 v1, v[2:5], s[2:3]
