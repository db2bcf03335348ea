; Every lane adds 1 to the only half in LDS, by a compare-and-swap of its dword.
; cpu: gfx1030
; block: 4
; lds: 2
; expect: 4 4 4 4
; uncured: out of bounds
v_mov_b32 v2, 0
ds_write_b16 v2, v2
ds_read_b32 v3, v2
s_waitcnt lgkmcnt(0)
again:
v_add_nc_u32 v4, 1, v3
v_and_b32 v4, 0xffff, v4
v_and_or_b32 v4, v3, 0xffff0000, v4
ds_cmpst_rtn_b32 v5, v2, v3, v4
s_waitcnt lgkmcnt(0)
v_cmp_ne_u32 vcc_lo, v5, v3
v_mov_b32 v3, v5
s_and_b32 exec_lo, exec_lo, vcc_lo
s_cbranch_execnz again
s_mov_b32 exec_lo, 15
v_mov_b32 v4, 0x10000
v_mov_b32 v4, 0 ; cure
ds_xor_b32 v2, v4
ds_read_u16 v3, v2
s_waitcnt lgkmcnt(0)
global_store_dword v1, v3, s[2:3]
