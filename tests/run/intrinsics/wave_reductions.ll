; Reductions over the active lanes, for floats and for an integer whose register has other bits too.
; run: --kernel floats --block 3 in:f64:1.5,-4,2 out:f64:12
; expect: -0.5 0.5 -4 2  -0.5 0.5 -4 2  -0.5 0.5 -4 2
; run: --kernel words --block 2 in:i16:-3,5 out:i16:8
; expect: -3 5 5 -3  -3 5 5 -3
define amdgpu_kernel void @floats(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr double, ptr addrspace(1) %in, i32 %lane
  %a = load double, ptr addrspace(1) %from
  %r0 = call double @llvm.amdgcn.wave.reduce.fadd(double %a, i32 0)
  %to0 = getelementptr [4 x double], ptr addrspace(1) %out, i32 %lane, i32 0
  store double %r0, ptr addrspace(1) %to0
  %r1 = call double @llvm.amdgcn.wave.reduce.fsub(double %a, i32 0)
  %to1 = getelementptr [4 x double], ptr addrspace(1) %out, i32 %lane, i32 1
  store double %r1, ptr addrspace(1) %to1
  %r2 = call double @llvm.amdgcn.wave.reduce.fmin(double %a, i32 0)
  %to2 = getelementptr [4 x double], ptr addrspace(1) %out, i32 %lane, i32 2
  store double %r2, ptr addrspace(1) %to2
  %r3 = call double @llvm.amdgcn.wave.reduce.fmax(double %a, i32 0)
  %to3 = getelementptr [4 x double], ptr addrspace(1) %out, i32 %lane, i32 3
  store double %r3, ptr addrspace(1) %to3
  ret void
}

define amdgpu_kernel void @words(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i16, ptr addrspace(1) %in, i32 %lane
  %a = load i16, ptr addrspace(1) %from
  %r0 = call i16 @llvm.amdgcn.wave.reduce.min(i16 %a, i32 0)
  %to0 = getelementptr [4 x i16], ptr addrspace(1) %out, i32 %lane, i32 0
  store i16 %r0, ptr addrspace(1) %to0
  %r1 = call i16 @llvm.amdgcn.wave.reduce.max(i16 %a, i32 0)
  %to1 = getelementptr [4 x i16], ptr addrspace(1) %out, i32 %lane, i32 1
  store i16 %r1, ptr addrspace(1) %to1
  %r2 = call i16 @llvm.amdgcn.wave.reduce.umin(i16 %a, i32 0)
  %to2 = getelementptr [4 x i16], ptr addrspace(1) %out, i32 %lane, i32 2
  store i16 %r2, ptr addrspace(1) %to2
  %r3 = call i16 @llvm.amdgcn.wave.reduce.umax(i16 %a, i32 0)
  %to3 = getelementptr [4 x i16], ptr addrspace(1) %out, i32 %lane, i32 3
  store i16 %r3, ptr addrspace(1) %to3
  ret void
}
