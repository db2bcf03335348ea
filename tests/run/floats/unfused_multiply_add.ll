; `fmad.ftz` rounds the product, so the low bits that a fused operation keeps are gone: it would give 3.
; targets: gfx900 gfx90a
; run: --block 1 out:f32:1 f32:4097 f32:-16785406
; expect: 2
define amdgpu_kernel void @unfused(ptr addrspace(1) %out, float %x, float %addend) {
  %sum = call float @llvm.amdgcn.fmad.ftz.f32(float %x, float %x, float %addend)
  store float %sum, ptr addrspace(1) %out
  ret void
}
