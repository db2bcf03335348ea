; `pow` has the special cases of C's, a fast remainder lies between zero and the divisor, and `modf` keeps signs.
; run: --kernel powers --block 10 in:f32:-2,2,-2,3,-2,-1,-2,0.5,-0,-3,-inf,0.5,-inf,3,-1,inf,nan,0,-4,1e20 out:f32:20
; expect: 4 -8  -8 -8  -0.5 -8  NaN -8  -inf -0  inf -inf  -inf -inf  1 -1  1 NaN  inf -64
; run: --kernel remainders --block 5 in:f32:41,41,183,61,-7.5,2,1,0.1,7,-7 out:f32:5
; expect: 0 0 -1.5 0.09999999 0
; run: --kernel parts --block 3 in:f64:-2.75,-inf,3 out:f64:6
; expect: -0.75 -2  -0 -inf  0 3
; run: --kernel both --block 1 in:f32:0 out:f32:2
; expect: 0 1
define amdgpu_kernel void @powers(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr [2 x float], ptr addrspace(1) %in, i32 %lane
  %second = getelementptr float, ptr addrspace(1) %first, i32 1
  %a = load float, ptr addrspace(1) %first
  %b = load float, ptr addrspace(1) %second
  %r0 = call float @llvm.pow.f32(float %a, float %b)
  %to0 = getelementptr [2 x float], ptr addrspace(1) %out, i32 %lane, i32 0
  store float %r0, ptr addrspace(1) %to0
  %r1 = call float @llvm.pow.f32(float %a, float 3.0)
  %to1 = getelementptr [2 x float], ptr addrspace(1) %out, i32 %lane, i32 1
  store float %r1, ptr addrspace(1) %to1
  ret void
}

define amdgpu_kernel void @remainders(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr [2 x float], ptr addrspace(1) %in, i32 %lane
  %second = getelementptr float, ptr addrspace(1) %first, i32 1
  %a = load float, ptr addrspace(1) %first
  %b = load float, ptr addrspace(1) %second
  %r0 = frem fast float %a, %b
  %to0 = getelementptr [1 x float], ptr addrspace(1) %out, i32 %lane, i32 0
  store float %r0, ptr addrspace(1) %to0
  ret void
}

define amdgpu_kernel void @parts(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr double, ptr addrspace(1) %in, i32 %lane
  %a = load double, ptr addrspace(1) %from
  %r0 = call { double, double } @llvm.modf.f64(double %a)
  %to0 = getelementptr [1 x { double, double }], ptr addrspace(1) %out, i32 %lane, i32 0
  store { double, double } %r0, ptr addrspace(1) %to0
  ret void
}

define amdgpu_kernel void @both(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr float, ptr addrspace(1) %in, i32 %lane
  %a = load float, ptr addrspace(1) %from
  %r0 = call { float, float } @llvm.sincos.f32(float %a)
  %to0 = getelementptr [1 x { float, float }], ptr addrspace(1) %out, i32 %lane, i32 0
  store { float, float } %r0, ptr addrspace(1) %to0
  ret void
}
