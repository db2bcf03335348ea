; Bytes and words are read where they lie, with either sign, beside a constant or another field.
; run: --block 2 in:u32:2155905025,2131821567 out:i32:8
; expect: 512 -32512 -127 32896 12 32656 128 32528
define amdgpu_kernel void @fields(ptr addrspace(1) %in, ptr addrspace(1) %out) local_unnamed_addr {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %x = load i32, ptr addrspace(1) %from
  %down = lshr i32 %x, 8
  %second = and i32 %down, 255
  %a = shl i32 %second, 2
  %top = lshr i32 %x, 24
  %high = ashr i32 %x, 16
  %b = add i32 %high, %top
  %signed_top = ashr i32 %x, 24
  %low = and i32 %x, 255
  %c = xor i32 %signed_top, %low
  %word = lshr i32 %x, 16
  %d = sub i32 %word, %lane
  %v0 = insertelement <4 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %c, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %d, i32 3
  %to = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %lane
  store <4 x i32> %v3, ptr addrspace(1) %to
  ret void
}
