; The first wave has long used its value when the second one, which dawdles, overwrites it.
; cpu: gfx1030
; block: 64
; lds: 256
; expect: 0 4
; uncured: race: LDS address 0x4 is written with no barrier since wave 0 read it
ds_write_b32 v1, v1
s_barrier
ds_read_b32 v2, v1
s_waitcnt lgkmcnt(0)
global_store_dword v1, v2, s[2:3]
s_barrier ; cure
v_readfirstlane_b32 s8, v0
s_cmp_eq_u32 s8, 0
s_cbranch_scc1 done
s_mov_b32 s8, 3000
dawdle:
s_sub_u32 s8, s8, 1
s_cbranch_scc0 dawdle
v_mov_b32 v3, 4
ds_write_b32 v3, v0
done:
