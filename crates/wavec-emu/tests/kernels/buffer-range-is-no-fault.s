; cpu: gfx942
; block: 3
; expect: 1 0 0 3
s_mov_b64 s[8:9], s[2:3]
s_mov_b32 s10, 8
s_mov_b32 s11, 0x27000
buffer_load_dword v2, v1, s[8:11], 0 offen offset:4
s_waitcnt vmcnt(0)
global_store_dword v1, v2, s[2:3]
