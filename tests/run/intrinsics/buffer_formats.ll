; Four bytes are read as fractions by the instruction's format, and backwards as integers by the descriptor's. Then two
; floats are stored as halves.
; targets: gfx1100 gfx1201
; run: --block 1 in:u8:0,51,255,102 out:f32:4 out:i32:4 out:u16:2
; expect: 0 0.2 1 0.4  102 255 51 0  0 12902
define amdgpu_kernel void @formats(ptr addrspace(1) %in, ptr addrspace(1) %floats, ptr addrspace(1) %ints, ptr addrspace(1) %halves) {
  %source = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %in, i16 0, i64 4, i32 u0x3002e977)
  %fractions = call <4 x float> @llvm.amdgcn.raw.ptr.tbuffer.load(ptr addrspace(8) %source, i32 0, i32 0, i32 42, i32 0)
  store <4 x float> %fractions, ptr addrspace(1) %floats
  %backwards = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.format(ptr addrspace(8) %source, i32 0, i32 0, i32 0)
  store <4 x i32> %backwards, ptr addrspace(1) %ints
  %sink = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %halves, i16 0, i64 4, i32 u0x3002e977)
  %pair = shufflevector <4 x float> %fractions, <4 x float> poison, <2 x i32> <i32 0, i32 1>
  call void @llvm.amdgcn.raw.ptr.tbuffer.store(<2 x float> %pair, ptr addrspace(8) %sink, i32 0, i32 0, i32 29, i32 0)
  ret void
}
