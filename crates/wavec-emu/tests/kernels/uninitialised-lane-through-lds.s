; cpu: gfx1030
; block: 2
; lds: 16
; expect: 0 0
; uncured: uninitialised: v2 holds bits that were never written, and reaches an address
ds_write_b32 v1, v1
ds_read_b32 v2, v1 offset:4
v_cmp_eq_u32 vcc_lo, 0, v0
s_waitcnt lgkmcnt(0)
v_cndmask_b32 v2, 0, v2, vcc_lo ; cure
v_mov_b32 v3, 0
global_store_dword v2, v3, s[2:3]
