; No interrupt and halt follow this trap.
; cpu: gfx1100
; always: every trap stops the run
; expect: 0
; uncured: trap: the kernel trapped (ignored-trap
s_endpgm ; cure
s_trap 2
s_sethalt 5
