; Eight 4-bit floats are widened with scales from the lower lanes, whose second byte serves the upper lanes. They then go to
; 8 bits and back, halved and doubled, and each lane adds them up.
; targets: gfx1250
; run: --block 32 out:i32:32
; expect: 36 72 144 288 36 72 144 288 36 72 144 288 36 72 144 288
; expect: 144 288 576 1152 144 288 576 1152 144 288 576 1152 144 288 576 1152
define amdgpu_kernel void @widen(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %step = and i32 %lane, 19
  %steps = mul i32 %step, u0x101
  %scales = add i32 %steps, u0x8280
  %wide = call <8 x float> @llvm.amdgcn.cvt.scale.pk8.f32.fp4(i32 u0x76543210, i32 %scales, i32 0)
  %bytes = call <2 x i32> @llvm.amdgcn.cvt.scalef32.pk8.fp8.f32(<8 x float> %wide, float 2.0)
  %again = call <8 x half> @llvm.amdgcn.cvt.scale.pk8.f16.fp8(<2 x i32> %bytes, i32 128, i32 0)
  %whole = fptosi <8 x half> %again to <8 x i32>
  %sum = call i32 @llvm.vector.reduce.add(<8 x i32> %whole)
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %sum, ptr addrspace(1) %place
  ret void
}
