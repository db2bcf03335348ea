; Each byte is read by itself. 0x38, 0x40 and 0x48 are 1, 2 and 4.
; targets: gfx950 gfx1201
; run: --block 1 u32:0x48403800 out:f32:4
; expect: 1 4 2 4
define amdgpu_kernel void @widen(i32 %bytes, ptr addrspace(1) %out) {
  %second = call float @llvm.amdgcn.cvt.f32.fp8(i32 %bytes, i32 1)
  %fourth = call float @llvm.amdgcn.cvt.f32.fp8(i32 %bytes, i32 3)
  %upper = call <2 x float> @llvm.amdgcn.cvt.pk.f32.fp8(i32 %bytes, i1 true)
  %one = insertvalue { float, float, <2 x float> } poison, float %second, 0
  %two = insertvalue { float, float, <2 x float> } %one, float %fourth, 1
  %all = insertvalue { float, float, <2 x float> } %two, <2 x float> %upper, 2
  store { float, float, <2 x float> } %all, ptr addrspace(1) %out
  ret void
}
