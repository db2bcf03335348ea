; cpu: gfx1201
; block: 64
; expect: 0
; uncured: deadlock
; always: no wave can run
s_barrier_signal -1 ; cure
s_barrier_wait -1
