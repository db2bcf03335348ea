; A call's own write is not one that must drain, though a vector instruction has read the pair.
; cpu: gfx1201
; expect: 9
s_mov_b32 s30, 9
v_mov_b32 v2, s30
s_call_b64 s[30:31], callee
global_store_b32 v1, v2, s[2:3]
s_endpgm
callee:
s_setpc_b64 s[30:31]
