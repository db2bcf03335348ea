; cpu: gfx942
; lds: 256
; expect: 3
; uncured: missing wait: LDS address 0xc
s_mov_b32 m0, 0
s_nop 0
global_load_lds_dword v1, s[2:3] offset:12
s_waitcnt vmcnt(0) ; cure
ds_read_b32 v2, v1 offset:12
s_waitcnt lgkmcnt(0)
global_store_dword v1, v2, s[2:3]
