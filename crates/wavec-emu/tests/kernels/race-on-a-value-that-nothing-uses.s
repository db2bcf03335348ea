; Each wave reads what the other writes, in either order, and both write one address. A select drops the value.
; cpu: gfx1030
; block: 64
; lds: 260
; expect: 0 1 2
; uncured: race
ds_write_b32 v1, v1
s_barrier
v_xor_b32 v2, 128, v1
ds_read_b32 v2, v2
ds_write_b32 v1, v0
v_mov_b32 v3, 256
ds_write_b32 v3, v0
v_cmp_gt_u32 vcc_lo, 64, v0
s_waitcnt lgkmcnt(0)
v_cndmask_b32 v2, v2, v0, vcc_lo ; cure
global_store_dword v1, v2, s[2:3]
