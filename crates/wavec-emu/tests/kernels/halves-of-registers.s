; Each encoding reads and writes high halves, and keeps the other one.
; cpu: gfx1100 gfx1201
; expect: 0x00020005 0x00040007 0x42004000 0x00050001 0x00070002 0x40000007 1
v_mov_b32 v2, 0x20001
v_mov_b32 v3, 0x50007
v_mov_b32 v4, v2
v_mov_b16 v4.l, v3.h
v_mov_b32 v5, v3
v_add_nc_u16 v5.h, v2.h, v2.h
v_mov_b32 v6, 0x3c004000
v_add_f16 v6.h, v6.h, v6.l
v_mov_b32 v7, v2
v_mov_b16_dpp v7.h, v3.h quad_perm:[0,0,0,0]
v_mov_b32 v8, v2
v_mov_b32 v9, v3
v_swap_b16 v8.l, v8.h
v_swap_b16 v8.h, v9.l
v_mov_b32 v9, v3
v_cvt_f16_u16 v9.h, v2.h
v_cmp_lt_u16 vcc_lo, v3.h, v3.l
v_cndmask_b32 v10, 0, 1, vcc_lo
global_store_b128 v1, v[4:7], s[2:3]
global_store_b96 v1, v[8:10], s[2:3] offset:16
