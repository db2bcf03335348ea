; The same sum is rounded anew after each change of mode. Mode 8 rounds singles to nearest and doubles up.
; run: --kernel sums --block 1 f32:1 f32:1e-10 i32:3 out:u32:3
; expect: 1065353217 1065353216 3
; run: --kernel modes --block 1 i32:8 f64:1 out:u64:3
; expect: 8 4607182418800017409 1
; run: --kernel modes --block 1 i32:19 f64:1 out:u64:3
; expect: 19 4607182418800017408 1
define amdgpu_kernel void @sums(float %a, float %b, i32 %mode, ptr addrspace(1) %out) strictfp {
  call void @llvm.set.rounding(i32 2)
  %up = call float @llvm.experimental.constrained.fadd(float %a, float %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call void @llvm.set.rounding(i32 %mode)
  %down = call float @llvm.experimental.constrained.fadd(float %a, float %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %read = call i32 @llvm.get.rounding()
  %one = insertvalue { float, float, i32 } poison, float %up, 0
  %two = insertvalue { float, float, i32 } %one, float %down, 1
  %all = insertvalue { float, float, i32 } %two, i32 %read, 2
  store { float, float, i32 } %all, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @modes(i32 %mode, double %a, ptr addrspace(1) %out) strictfp {
  %saved = call i64 @llvm.get.fpenv.i64()
  call void @llvm.set.rounding(i32 %mode)
  %modes = call i32 @llvm.get.fpmode.i32()
  call void @llvm.set.rounding(i32 0)
  call void @llvm.set.fpmode.i32(i32 %modes)
  %read = call i32 @llvm.get.rounding()
  %sum = call double @llvm.experimental.constrained.fadd(double %a, double 1.0e-30, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call void @llvm.set.fpenv.i64(i64 %saved)
  %restored = call i32 @llvm.get.rounding()
  %one = insertvalue { i32, double, i32 } poison, i32 %read, 0
  %two = insertvalue { i32, double, i32 } %one, double %sum, 1
  %all = insertvalue { i32, double, i32 } %two, i32 %restored, 2
  store { i32, double, i32 } %all, ptr addrspace(1) %out
  ret void
}
