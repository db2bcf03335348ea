; 3 * 7 + 3 * 5 from chosen halves; halves clamped to 0 and 1; a product that saturates; a lane that is off, fetched.
; cpu: gfx1030
; block: 2
; expect: 36 0x3c000000 -1 -1 4
v_mov_b32 v2, 0x30002
v_mov_b32 v3, 0x70005
v_dot2_u32_u16 v4, v2, v3, 0 op_sel:[1,1,0] op_sel_hi:[1,0,1]
v_cvt_pkrtz_f16_f32 v5, -1.0, 4.0 clamp
v_mad_u64_u32 v[6:7], null, -1, 2, -1 clamp
s_mov_b32 exec_lo, 1
v_mov_b32 v8, v1 quad_perm:[1,1,1,1] fi:1
global_store_dwordx4 v1, v[4:7], s[2:3]
global_store_dword v1, v8, s[2:3] offset:16
