; cpu: gfx1030
; expect: 0x60000
; uncured: uninitialised: byte 0 of the data
global_load_short_d16_hi v2, v1, s[2:3] offset:12
s_waitcnt vmcnt(0)
v_pk_add_u16 v2, v2, v2
v_and_b32 v2, 0xffff0000, v2 ; cure
global_store_dword v1, v2, s[2:3]
