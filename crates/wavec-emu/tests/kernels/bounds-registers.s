; cpu: gfx1030
; expect: 0
; uncured: out of bounds: v64 is past the 64
; always: the descriptor's count is not a check that can be turned off
s_mov_b32 m0, 4
s_mov_b32 m0, 3 ; cure
v_movreld_b32 v60, 1
