; cpu: gfx942 gfx1030
; expect: 7
; uncured: missing wait: s8 is read
s_load_dword s8, s[2:3], 0x1c
s_load_dword s9, s[2:3], 0x20
s_waitcnt lgkmcnt(1)
s_waitcnt lgkmcnt(0) ; cure
v_mov_b32 v2, s8
global_store_dword v1, v2, s[2:3]
