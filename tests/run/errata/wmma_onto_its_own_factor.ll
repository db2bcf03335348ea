; The accumulator starts as the bits of matrix B, and must still have registers of its own. Each half is 1.0, so the sum
; is 16 more than the float 0x3c003c00.
; targets: gfx1100
; run: --block 32 in:i32:0x3c003c00,0x3c003c00,0x3c003c00,0x3c003c00,0x3c003c00,0x3c003c00,0x3c003c00,0x3c003c00 out:i32:1
; expect: 16
define amdgpu_kernel void @square(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %matrix = load volatile <16 x half>, ptr addrspace(1) %in
  %start = bitcast <16 x half> %matrix to <8 x float>
  %sums = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %matrix, <16 x half> %matrix, <8 x float> %start)
  %first = extractelement <8 x float> %sums, i32 0
  %whole = fptoui float %first to i32
  store i32 %whole, ptr addrspace(1) %out
  ret void
}
