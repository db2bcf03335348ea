; Maths with no expansion calls the library, an element at a time. This one's functions are easy to tell apart.
; options: --link inputs/maths.ll
; run: --kernel doubles --block 1 in:f64:1,2,3,4 out:f64:4
; expect: 101 102 -2 -2
; run: --kernel pairs --block 1 in:f64:1 out:f64:2
; expect: 101 201
; run: --kernel bfloats --block 1 in:u16:0x3f80 out:u16:1
; expect: 16448
define amdgpu_kernel void @doubles(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr [2 x <2 x double>], ptr addrspace(1) %in, i32 %lane
  %second = getelementptr <2 x double>, ptr addrspace(1) %first, i32 1
  %a = load <2 x double>, ptr addrspace(1) %first
  %b = load <2 x double>, ptr addrspace(1) %second
  %r0 = call <2 x double> @llvm.sin.v2f64(<2 x double> %a)
  %to0 = getelementptr [2 x <2 x double>], ptr addrspace(1) %out, i32 %lane, i32 0
  store <2 x double> %r0, ptr addrspace(1) %to0
  %r1 = call <2 x double> @llvm.pow.v2f64(<2 x double> %a, <2 x double> %b)
  %to1 = getelementptr [2 x <2 x double>], ptr addrspace(1) %out, i32 %lane, i32 1
  store <2 x double> %r1, ptr addrspace(1) %to1
  ret void
}

define amdgpu_kernel void @pairs(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr double, ptr addrspace(1) %in, i32 %lane
  %a = load double, ptr addrspace(1) %from
  %r0 = call { double, double } @llvm.sincos.f64(double %a)
  %to0 = getelementptr [1 x { double, double }], ptr addrspace(1) %out, i32 %lane, i32 0
  store { double, double } %r0, ptr addrspace(1) %to0
  ret void
}

define amdgpu_kernel void @bfloats(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr bfloat, ptr addrspace(1) %in, i32 %lane
  %a = load bfloat, ptr addrspace(1) %from
  %r0 = call bfloat @llvm.tan.bf16(bfloat %a)
  %to0 = getelementptr [1 x bfloat], ptr addrspace(1) %out, i32 %lane, i32 0
  store bfloat %r0, ptr addrspace(1) %to0
  ret void
}
