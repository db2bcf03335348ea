; The upper lanes would compare with the mask of the lower ones.
; cpu: gfx1030,+wavefrontsize64 gfx1100,+wavefrontsize64
; expect: 1
; uncured: hazard: mask-overlaps-source (LLVM 22 can leave this uncured)
s_mov_b32 s6, 0
s_branch past ; cure
v_cmp_eq_u32 s[6:7], s6, v1
past:
v_cmp_eq_u32 s[8:9], s6, v1
v_cndmask_b32 v2, 0, 1, s[8:9]
global_store_dword v1, v2, s[2:3]
