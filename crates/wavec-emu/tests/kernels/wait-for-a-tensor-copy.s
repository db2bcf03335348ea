; cpu: gfx1250
; lds: 256
; expect: 3
; uncured: missing wait: LDS address 0xc
s_mov_b64 s[8:9], 1
s_mov_b32 s10, s2
s_or_b32 s11, s3, 0x80000000
s_mov_b32 s12, 0x20000
s_mov_b32 s13, 0x40000
s_mov_b32 s14, 0
s_mov_b32 s15, 0x40000
s_mov_b64 s[16:17], 0
s_mov_b64 s[18:19], 0
tensor_load_to_lds s[8:11], s[12:19]
s_wait_asynccnt 0
s_wait_tensorcnt 0 ; cure
ds_load_b32 v2, v1 offset:12
s_wait_dscnt 0
global_store_b32 v1, v2, s[2:3]
