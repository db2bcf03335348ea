; The address is in range either way.
; cpu: gfx942
; scratch: 16
; expect: 7
; uncured: hazard: negative-scratch-offset: 
v_mov_b32 v2, 7
s_mov_b32 s6, 8
s_branch past ; cure
scratch_store_dword off, v2, s6 offset:-4
past:
scratch_store_dword off, v2, s6 offset:4
global_store_dword v1, v2, s[2:3]
