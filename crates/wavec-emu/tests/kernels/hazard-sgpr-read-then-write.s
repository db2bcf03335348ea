; Once a vector instruction has read the pair, a write to it must drain.
; cpu: gfx1201
; expect: 9
; uncured: hazard: sgpr-read-then-write
v_mov_b32 v2, s4
s_mov_b32 s5, 9
s_wait_alu 0xfffe ; cure
v_mov_b32 v2, s5
global_store_b32 v1, v2, s[2:3]
