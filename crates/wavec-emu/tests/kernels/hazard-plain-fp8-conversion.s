; The SDWA form is the reliable one.
; cpu: gfx942
; expect: 1.0
; uncured: hazard: plain-fp8-conversion: 
v_mov_b32 v2, 0x40
s_branch past ; cure
v_cvt_f32_bf8_e32 v3, v2
past:
v_cvt_f32_bf8_sdwa v3, v2 src0_sel:BYTE_0
global_store_dword v1, v3, s[2:3]
