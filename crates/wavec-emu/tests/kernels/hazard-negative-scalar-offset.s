; A negative offset needs a register offset at least as large.
; cpu: gfx942 gfx1030
; expect: 3
; uncured: hazard: negative-scalar-offset: 
s_add_u32 s8, s2, 8
s_addc_u32 s9, s3, 0
s_mov_b32 s6, 0
s_mov_b32 s6, 8 ; cure
s_load_dword s7, s[8:9], s6 offset:-4
s_waitcnt lgkmcnt(0)
v_mov_b32 v2, s7
global_store_dword v1, v2, s[2:3]
