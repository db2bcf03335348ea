; cpu: gfx1030
; block: 2
; expect: 254 255
; uncured: out of bounds: a read of 4 bytes at 0x2100000300, at offset 1024 of argument 0, which has 1024 bytes
v_add_nc_u32 v2, 1020, v1
v_subrev_nc_u32 v2, 4, v2 ; cure
global_load_dword v2, v2, s[2:3]
s_waitcnt vmcnt(0)
global_store_dword v1, v2, s[2:3]
