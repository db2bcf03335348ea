; cpu: gfx1030
; block: 3
; expect: 9 9 11 5 6 0
v_add_nc_u32 v4, 4, v0
v_mov_b32 v2, 9
v_add_nc_u32_dpp v2, v4, v4 row_shr:1 row_mask:0xf bank_mask:0xf
v_mov_b32_dpp v3, v4 row_shl:1 row_mask:0xf bank_mask:0xf bound_ctrl:1
global_store_dword v1, v2, s[2:3]
global_store_dword v1, v3, s[2:3] offset:12
