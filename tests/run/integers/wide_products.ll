; Products of masked and sign-extended factors, at and just past 24 bits.
; options: -O0
; run: --block 4 in:i64:-1,33554431,8388608,-8388609 out:i64:16
; expect: 562949903089664 -16777216 0 281474943156225 562949936644096 16777216 33554432 281474943156225 70368752566272 -70368735789056 -70368735789056 70368744177664 211106190589952 70368719011840 -70368752566272 70368727400449
define amdgpu_kernel void @products(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i64, ptr addrspace(1) %in, i32 %lane
  %x = load i64, ptr addrspace(1) %from
  %u24 = and i64 %x, 16777215
  %u25 = and i64 %x, 33554431
  %low24 = trunc i64 %x to i24
  %s24 = sext i24 %low24 to i64
  %low25 = trunc i64 %x to i25
  %s25 = sext i25 %low25 to i64
  %p0 = mul i64 %u24, %u25
  %p1 = mul i64 %s24, %u24
  %p2 = mul i64 %s25, %s24
  %p3 = mul i64 %u24, %u24
  %m0 = add i64 %p0, %x
  %m1 = add i64 %p1, %x
  %m2 = add i64 %p2, %x
  %r0 = insertelement <4 x i64> poison, i64 %m0, i32 0
  %r1 = insertelement <4 x i64> %r0, i64 %m1, i32 1
  %r2 = insertelement <4 x i64> %r1, i64 %m2, i32 2
  %r3 = insertelement <4 x i64> %r2, i64 %p3, i32 3
  %to = getelementptr <4 x i64>, ptr addrspace(1) %out, i32 %lane
  store <4 x i64> %r3, ptr addrspace(1) %to
  ret void
}
