; The rules follow a wave out of a function, which LLVM does not.
; cpu: gfx1100
; expect: 4.0
; uncured: hazard: trans-then-valu (LLVM 22 can leave this uncured)
s_call_b64 s[30:31], callee
v_add_f32 v2, v2, v2
global_store_b32 v1, v2, s[2:3]
s_endpgm
callee:
v_exp_f32 v2, 1.0
s_waitcnt_depctr 0xfff ; cure
s_setpc_b64 s[30:31]
