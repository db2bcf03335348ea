; Only the low 24 bits of each factor count, and all 48 of the product are kept.
; run: --block 1 in:i32:-2,0x7f400000 out:i64:2
; expect: 70368735789056 -8388608
define amdgpu_kernel void @products(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr [2 x i32], ptr addrspace(1) %in, i32 %lane
  %second = getelementptr i32, ptr addrspace(1) %first, i32 1
  %a = load i32, ptr addrspace(1) %first
  %b = load i32, ptr addrspace(1) %second
  %r0 = call i64 @llvm.amdgcn.mul.u24.i64(i32 %a, i32 %b)
  %to0 = getelementptr [2 x i64], ptr addrspace(1) %out, i32 %lane, i32 0
  store i64 %r0, ptr addrspace(1) %to0
  %r1 = call i64 @llvm.amdgcn.mul.i24.i64(i32 %a, i32 %b)
  %to1 = getelementptr [2 x i64], ptr addrspace(1) %out, i32 %lane, i32 1
  store i64 %r1, ptr addrspace(1) %to1
  ret void
}
