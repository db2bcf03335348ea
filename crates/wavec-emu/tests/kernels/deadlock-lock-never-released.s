; Each workgroup adds one to dword 1, under the lock in dword 0.
; cpu: gfx1030
; grid: 12
; expect: 0 13
; uncured: deadlock
v_mov_b32 v2, 1
spin:
global_atomic_swap v3, v1, v2, s[2:3] glc
s_waitcnt vmcnt(0)
v_cmp_ne_u32 vcc_lo, 0, v3
s_cbranch_vccnz spin
global_load_dword v4, v1, s[2:3] offset:4
s_waitcnt vmcnt(0)
s_sleep 1
v_add_nc_u32 v4, 1, v4
global_store_dword v1, v4, s[2:3] offset:4
global_store_dword v1, v1, s[2:3] ; cure
