; Each number is truncated up, down and towards zero: an exact one, two between neighbours, a huge one and a tiny one.
; run: --kernel single_to_half --block 5 in:f32:1.5,1.0001,-2.9999,3.4e38,-1e-42 out:u16:15
; expect: 15872 15872 15872 15361 15360 15360 49663 49664 49663 31744 31743 31743 32768 32769 32768
; run: --kernel double_to_half --block 5 in:f64:1.5,1.0001,-2.9999,1e300,-1e-300 out:u16:15
; expect: 15872 15872 15872 15361 15360 15360 49663 49664 49663 31744 31743 31743 32768 32769 32768
; run: --kernel single_to_bfloat --block 5 in:f32:1.5,1.0001,-2.9999,3.4e38,-1e-42 out:u16:15
; expect: 16320 16320 16320 16257 16256 16256 49215 49216 49215 32640 32639 32639 32768 32769 32768
; run: --kernel double_to_single --block 5 in:f64:1.5,1.0001,-2.9999,1e300,-1e-300 out:u32:15
; expect: 1069547520 1069547520 1069547520 1065354055 1065354054 1065354054 3225419356 3225419357 3225419356 2139095040 2139095039 2139095039 2147483648 2147483649 2147483648
define amdgpu_kernel void @single_to_half(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr float, ptr addrspace(1) %in, i32 %lane
  %a = load float, ptr addrspace(1) %from
  %r0 = call half @llvm.fptrunc.round(float %a, metadata !"round.upward")
  %to0 = getelementptr [3 x half], ptr addrspace(1) %out, i32 %lane, i32 0
  store half %r0, ptr addrspace(1) %to0
  %r1 = call half @llvm.fptrunc.round(float %a, metadata !"round.downward")
  %to1 = getelementptr [3 x half], ptr addrspace(1) %out, i32 %lane, i32 1
  store half %r1, ptr addrspace(1) %to1
  %r2 = call half @llvm.fptrunc.round(float %a, metadata !"round.towardzero")
  %to2 = getelementptr [3 x half], ptr addrspace(1) %out, i32 %lane, i32 2
  store half %r2, ptr addrspace(1) %to2
  ret void
}

define amdgpu_kernel void @double_to_half(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr double, ptr addrspace(1) %in, i32 %lane
  %a = load double, ptr addrspace(1) %from
  %r0 = call half @llvm.fptrunc.round(double %a, metadata !"round.upward")
  %to0 = getelementptr [3 x half], ptr addrspace(1) %out, i32 %lane, i32 0
  store half %r0, ptr addrspace(1) %to0
  %r1 = call half @llvm.fptrunc.round(double %a, metadata !"round.downward")
  %to1 = getelementptr [3 x half], ptr addrspace(1) %out, i32 %lane, i32 1
  store half %r1, ptr addrspace(1) %to1
  %r2 = call half @llvm.fptrunc.round(double %a, metadata !"round.towardzero")
  %to2 = getelementptr [3 x half], ptr addrspace(1) %out, i32 %lane, i32 2
  store half %r2, ptr addrspace(1) %to2
  ret void
}

define amdgpu_kernel void @single_to_bfloat(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr float, ptr addrspace(1) %in, i32 %lane
  %a = load float, ptr addrspace(1) %from
  %r0 = call bfloat @llvm.fptrunc.round(float %a, metadata !"round.upward")
  %to0 = getelementptr [3 x bfloat], ptr addrspace(1) %out, i32 %lane, i32 0
  store bfloat %r0, ptr addrspace(1) %to0
  %r1 = call bfloat @llvm.fptrunc.round(float %a, metadata !"round.downward")
  %to1 = getelementptr [3 x bfloat], ptr addrspace(1) %out, i32 %lane, i32 1
  store bfloat %r1, ptr addrspace(1) %to1
  %r2 = call bfloat @llvm.fptrunc.round(float %a, metadata !"round.towardzero")
  %to2 = getelementptr [3 x bfloat], ptr addrspace(1) %out, i32 %lane, i32 2
  store bfloat %r2, ptr addrspace(1) %to2
  ret void
}

define amdgpu_kernel void @double_to_single(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr double, ptr addrspace(1) %in, i32 %lane
  %a = load double, ptr addrspace(1) %from
  %r0 = call float @llvm.fptrunc.round(double %a, metadata !"round.upward")
  %to0 = getelementptr [3 x float], ptr addrspace(1) %out, i32 %lane, i32 0
  store float %r0, ptr addrspace(1) %to0
  %r1 = call float @llvm.fptrunc.round(double %a, metadata !"round.downward")
  %to1 = getelementptr [3 x float], ptr addrspace(1) %out, i32 %lane, i32 1
  store float %r1, ptr addrspace(1) %to1
  %r2 = call float @llvm.fptrunc.round(double %a, metadata !"round.towardzero")
  %to2 = getelementptr [3 x float], ptr addrspace(1) %out, i32 %lane, i32 2
  store float %r2, ptr addrspace(1) %to2
  ret void
}
