; cpu: gfx900 gfx942 gfx1030
; expect: 5
; uncured: missing wait: v2 is read
global_load_dword v2, v1, s[2:3] offset:20
global_load_dword v3, v1, s[2:3] offset:24
s_waitcnt vmcnt(2)
s_waitcnt vmcnt(1) ; cure
global_store_dword v1, v2, s[2:3]
