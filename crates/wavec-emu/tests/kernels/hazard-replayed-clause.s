; After a page fault both loads would run again, the first from an address that the second has overwritten.
; cpu: gfx900 gfx942
; expect: 3
; uncured: hazard: replayed-clause
global_load_dword v2, v1, s[2:3] offset:4
s_nop 0 ; cure
global_load_dword v1, v0, s[2:3] offset:8
s_waitcnt vmcnt(0)
v_add_u32 v2, v1, v2
global_store_dword v0, v2, s[2:3]
