; cpu: gfx1030
; expect: 6
; uncured: uninitialised: byte 2 of the data
global_load_short_d16 v2, v1, s[2:3] offset:12
s_waitcnt vmcnt(0)
v_pk_add_u16 v2, v2, v2
v_and_b32 v2, 0xffff, v2 ; cure
global_store_dword v1, v2, s[2:3]
