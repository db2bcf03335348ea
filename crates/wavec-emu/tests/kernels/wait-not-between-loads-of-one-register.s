; cpu: gfx900
; expect: 2
; uncured: missing wait: v2 is read
v_mov_b32 v4, s2
v_mov_b32 v5, s3
flat_load_dword v2, v[4:5] offset:4
s_waitcnt lgkmcnt(0)
global_load_dword v2, v1, s[2:3] offset:8
s_waitcnt vmcnt(0) ; cure
global_store_dword v1, v2, s[2:3]
