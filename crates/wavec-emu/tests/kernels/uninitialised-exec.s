; cpu: gfx1030
; expect: 0
; uncured: uninitialised: a value that was never written decides a branch
v_mov_b32 v2, 1 ; cure
v_cmp_gt_u32 vcc_lo, 100, v2
s_and_saveexec_b32 s8, vcc_lo
