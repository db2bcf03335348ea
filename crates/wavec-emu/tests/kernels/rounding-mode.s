; cpu: gfx1030
; expect: 0x3c01 0x3c00
v_mov_b32 v2, 0
v_mov_b32 v3, 0
s_round_mode 4
v_cvt_f16_f32 v2, 0x3f800001
s_round_mode 0
v_cvt_f16_f32 v3, 0x3f800001
global_store_dwordx2 v1, v[2:3], s[2:3]
