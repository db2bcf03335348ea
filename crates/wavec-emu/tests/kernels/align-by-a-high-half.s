; cpu: gfx1201
; expect: 0x12
v_mov_b32 v2, 0x80000
v_alignbit_b32 v2, 0, 0x1234, v2 op_sel:[0,0,1,0]
global_store_b32 v1, v2, s[2:3]
