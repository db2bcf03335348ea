; cpu: gfx90a
; expect: 3 0xffff0007 0xffff80ff 0xffff8000
v_mov_b32 v2, -1
v_mov_b32 v3, -1
v_mov_b32 v4, -1
v_mov_b32 v6, 0x80
v_add_u16_e64 v2, 1, 2
v_mad_u16 v3, 2, 3, 1
v_mov_b32_sdwa v4, v6 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD
v_mov_b32_sdwa v5, v6 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:DWORD
global_store_dwordx4 v1, v[2:5], s[2:3]
