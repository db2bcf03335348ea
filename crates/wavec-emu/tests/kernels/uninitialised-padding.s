; A struct of a byte and a double is copied whole, then in pieces with its padding first. Junk that follows nothing is no padding.
; cpu: gfx1030
; expect: 0
; uncured: uninitialised: byte 0 of the data
v_and_b32 v4, 0xffffff00, v4
v_mov_b32 v6, 0
v_mov_b32 v7, 0
global_store_dwordx4 v1, v[4:7], s[2:3] offset:16
global_store_dword v1, v5, s[2:3] offset:36
global_store_dword v1, v4, s[2:3] offset:32 ; cure
global_store_dwordx2 v1, v[6:7], s[2:3] offset:40
