; Odd parts are harmless only while their low bits do not carry.
; cpu: gfx900 gfx1100
; expect: 2
; uncured: hazard: split-scalar-address (LLVM 22 can leave this uncured)
s_mov_b32 s6, 2
s_branch past ; cure
s_load_dword s7, s[2:3], s6 offset:6
past:
s_load_dword s7, s[2:3], s6 offset:8
s_waitcnt lgkmcnt(0)
v_mov_b32 v2, s7
global_store_dword v1, v2, s[2:3]
