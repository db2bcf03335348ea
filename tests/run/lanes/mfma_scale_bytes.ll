; Each byte of a scale is chosen in turn, for A and then for B: 64 products of 1 and 1, times 1, 2, 4 or 8 twice over.
; The last product has no scales, and adds 64 products of 6-bit ones to the one before.
; targets: gfx950
; run: --block 64 in:u32:0x8281807f out:f32:5
; expect: 512 512 256 1024 1088
; asm: op_sel:[1,0,0] op_sel_hi:[1,0,0]
define amdgpu_kernel void @scales(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %s = load i32, ptr addrspace(1) %in
  %ones = freeze <8 x i32> splat (i32 943208504)
  %d0 = call <16 x float> @llvm.amdgcn.mfma.scale.f32.32x32x64.f8f6f4(<8 x i32> %ones, <8 x i32> %ones, <16 x float> zeroinitializer, i32 0, i32 0, i32 3, i32 %s, i32 0, i32 %s)
  %d1 = call <16 x float> @llvm.amdgcn.mfma.scale.f32.32x32x64.f8f6f4(<8 x i32> %ones, <8 x i32> %ones, <16 x float> zeroinitializer, i32 0, i32 0, i32 0, i32 %s, i32 3, i32 %s)
  %d2 = call <16 x float> @llvm.amdgcn.mfma.scale.f32.32x32x64.f8f6f4(<8 x i32> %ones, <8 x i32> %ones, <16 x float> zeroinitializer, i32 0, i32 0, i32 2, i32 %s, i32 0, i32 %s)
  %d3 = call <16 x float> @llvm.amdgcn.mfma.scale.f32.32x32x64.f8f6f4(<8 x i32> %ones, <8 x i32> %ones, <16 x float> zeroinitializer, i32 0, i32 0, i32 2, i32 %s, i32 2, i32 %s)
  %six = freeze <6 x i32> <i32 136348168, i32 2181570690, i32 545392672, i32 136348168, i32 2181570690, i32 545392672>
  %d4 = call <16 x float> @llvm.amdgcn.mfma.scale.f32.32x32x64.f8f6f4(<6 x i32> %six, <6 x i32> %six, <16 x float> %d3, i32 2, i32 2, i32 0, i32 0, i32 0, i32 0)
  %x0 = extractelement <16 x float> %d0, i32 0
  %p0 = getelementptr float, ptr addrspace(1) %out, i32 0
  store float %x0, ptr addrspace(1) %p0
  %x1 = extractelement <16 x float> %d1, i32 0
  %p1 = getelementptr float, ptr addrspace(1) %out, i32 1
  store float %x1, ptr addrspace(1) %p1
  %x2 = extractelement <16 x float> %d2, i32 0
  %p2 = getelementptr float, ptr addrspace(1) %out, i32 2
  store float %x2, ptr addrspace(1) %p2
  %x3 = extractelement <16 x float> %d3, i32 0
  %p3 = getelementptr float, ptr addrspace(1) %out, i32 3
  store float %x3, ptr addrspace(1) %p3
  %x4 = extractelement <16 x float> %d4, i32 0
  %p4 = getelementptr float, ptr addrspace(1) %out, i32 4
  store float %x4, ptr addrspace(1) %p4
  ret void
}
