; Both halves read an odd VGPR through the second port, and one was only just written.
; cpu: gfx1100
; expect: 4.0 7
; uncured: hazard: dual-source-parity (LLVM 22 can leave this uncured)
v_mov_b32 v3, 4.0
v_mov_b32 v5, 6
s_waitcnt_depctr 0xfff ; cure
v_dual_mul_f32 v6, 1.0, v3 :: v_dual_add_nc_u32 v7, 1, v5
global_store_b64 v1, v[6:7], s[2:3]
