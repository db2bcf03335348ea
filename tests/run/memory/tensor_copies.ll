; A tile of 3 by 4 from a tensor of 2 by 3, whose rows are 5 apart, goes to LDS with a gap of one dword after each row. It
; comes back as a tensor of three dimensions, gaps and all, which leaves out the last dword of each row of five.
; targets: gfx1250
; asm-not: s_load_b32
; run: --block 32 in:i32:1,2,3,4,5,6,7,8,9,10 out:i32:16
; expect: 1 2 3 0 6 7 8 0 0 0 0 0 7 0*3
@tile = internal addrspace(3) global [16 x i32] poison

define internal <4 x i32> @place(ptr addrspace(1) %tensor) alwaysinline {
  %address = ptrtoint ptr addrspace(1) %tensor to i64
  %typed = or i64 %address, u0x8000000000000000
  %high = insertelement <2 x i64> poison, i64 %typed, i32 1
  %dwords = bitcast <2 x i64> %high to <4 x i32>
  %on = insertelement <4 x i32> %dwords, i32 1, i32 0
  %group = insertelement <4 x i32> %on, i32 ptrtoint (ptr addrspace(3) @tile to i32), i32 1
  ret <4 x i32> %group
}

define amdgpu_kernel void @copy(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) {
  %from = call <4 x i32> @place(ptr addrspace(1) %in)
  call void @llvm.amdgcn.tensor.load.to.lds.d2(<4 x i32> %from,
      <8 x i32> <i32 u0x520000, i32 u0x30000, i32 u0x20000, i32 u0x40000, i32 3, i32 5, i32 0, i32 0>, i32 0)
  %to = call <4 x i32> @place(ptr addrspace(1) %out)
  call void @llvm.amdgcn.tensor.store.from.lds(<4 x i32> %to,
      <8 x i32> <i32 u0x20000, i32 u0x40000, i32 u0x10000, i32 u0x50000, i32 u0x30001, i32 0, i32 u0x40000, i32 0>,
      <4 x i32> <i32 3, i32 0, i32 0, i32 0>, <4 x i32> zeroinitializer, <8 x i32> zeroinitializer, i32 0)
  call void @llvm.amdgcn.s.wait.tensorcnt(i16 0)
  ; The scalar cache would not see this.
  %stored = getelementptr i32, ptr addrspace(1) %out, i32 5
  %seven = load i32, ptr addrspace(1) %stored
  %after = getelementptr i32, ptr addrspace(1) %out, i32 12
  store i32 %seven, ptr addrspace(1) %after
  ret void
}
