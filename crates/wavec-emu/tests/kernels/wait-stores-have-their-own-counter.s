; On gfx9 the store would count, and vmcnt(1) would do.
; cpu: gfx1030
; expect: 5
; uncured: missing wait
global_load_dword v2, v1, s[2:3] offset:20
global_store_dword v1, v1, s[2:3] offset:40
s_waitcnt vmcnt(1)
s_waitcnt vmcnt(0) ; cure
global_store_dword v1, v2, s[2:3]
