; A signal alone orders nothing.
; cpu: gfx1201
; block: 64
; lds: 256
; expect: 32 33
; uncured: race
ds_store_b32 v1, v1
s_barrier_signal -1
s_barrier_wait -1
ds_store_b32 v1, v0
v_xor_b32 v2, 128, v1
s_barrier_signal -1
s_barrier_wait -1 ; cure
ds_load_b32 v2, v2
s_wait_dscnt 0
global_store_b32 v1, v2, s[2:3]
