; cpu: gfx1030
; expect: 100
; uncured: out of bounds
s_mov_b32 s9, s3
s_add_u32 s8, s2, 400
s_addc_u32 s9, s9, 0 ; cure
global_load_dword v2, v1, s[8:9]
s_waitcnt vmcnt(0)
global_store_dword v1, v2, s[2:3]
