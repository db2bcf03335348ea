; cpu: gfx900 gfx1201
; expect: 0
; uncured: uninitialised: scc holds
s_mov_b32 s8, 1 ; cure
s_cmp_eq_u32 s8, 12345
s_cbranch_scc1 done
s_nop 0
done:
