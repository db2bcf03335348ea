; gfx1100 writes the low half of the product before it has finished with the factors.
; cpu: gfx1100
; expect: 6 0
; uncured: hazard: result-overlaps-source
v_mov_b32 v2, 3
s_branch past ; cure
v_mad_u64_u32 v[2:3], null, v2, 2, 0
past:
v_mad_u64_u32 v[4:5], null, v2, 2, 0
global_store_b64 v1, v[4:5], s[2:3]
