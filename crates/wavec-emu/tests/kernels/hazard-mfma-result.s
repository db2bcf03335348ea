; cpu: gfx942
; block: 64
; expect: 8.0 8.0
; uncured: hazard: mfma-then-read
v_mov_b32 v2, 2.0
v_mov_b32 v3, 1.0
s_nop 1
v_mfma_f32_16x16x4_f32 a[0:3], v2, v3, 0
s_nop 7
s_nop 1 ; cure
v_accvgpr_read_b32 v4, a0
global_store_dword v1, v4, s[2:3]
