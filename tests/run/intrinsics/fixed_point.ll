; Fixed-point products and quotients round down and saturate, and a carry-less product is one. Values are from exact arithmetic.
; run: --kernel of_8_bits --block 4 in:i8:20,-13,-128,-1,100,90,-7,3 out:i8:24
; expect: -33 -33 -1 -13 0 -4
; expect: 16 16 -1 127 4 -128
; expect: 101 127 -1 8 8 -88
; expect: -3 -3 93 -19 -1 11
; run: --kernel of_64_bits --block 4 in:i64:-3298534883329,10485763,4611686018427387904,3,-1,-1,-9223372036854775808,-1048576 out:i64:24
; expect: -32985358270475 -32985358270475 -1 -329853393962 1844673549752130862 -2305837511649263615
; expect: 13194139533312 13194139533312 13194139533312 9223372036854775807 -1 -4611686018427387904
; expect: 0 0 -1 1048576 1048576 6148914691236517205
; expect: -9223372036854775808 9223372036854775807 -1 9223372036854775807 524288 0
define amdgpu_kernel void @of_8_bits(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr [2 x i8], ptr addrspace(1) %in, i32 %lane
  %second = getelementptr i8, ptr addrspace(1) %first, i32 1
  %a = load i8, ptr addrspace(1) %first
  %b = load i8, ptr addrspace(1) %second
  %r0 = call i8 @llvm.smul.fix.i8(i8 %a, i8 %b, i32 3)
  %to0 = getelementptr [6 x i8], ptr addrspace(1) %out, i32 %lane, i32 0
  store i8 %r0, ptr addrspace(1) %to0
  %r1 = call i8 @llvm.smul.fix.sat.i8(i8 %a, i8 %b, i32 3)
  %to1 = getelementptr [6 x i8], ptr addrspace(1) %out, i32 %lane, i32 1
  store i8 %r1, ptr addrspace(1) %to1
  %r2 = call i8 @llvm.umul.fix.sat.i8(i8 %a, i8 %b, i32 3)
  %to2 = getelementptr [6 x i8], ptr addrspace(1) %out, i32 %lane, i32 2
  store i8 %r2, ptr addrspace(1) %to2
  %r3 = call i8 @llvm.sdiv.fix.sat.i8(i8 %a, i8 %b, i32 3)
  %to3 = getelementptr [6 x i8], ptr addrspace(1) %out, i32 %lane, i32 3
  store i8 %r3, ptr addrspace(1) %to3
  %r4 = call i8 @llvm.udiv.fix.sat.i8(i8 %a, i8 %b, i32 3)
  %to4 = getelementptr [6 x i8], ptr addrspace(1) %out, i32 %lane, i32 4
  store i8 %r4, ptr addrspace(1) %to4
  %r5 = call i8 @llvm.clmul.i8(i8 %a, i8 %b)
  %to5 = getelementptr [6 x i8], ptr addrspace(1) %out, i32 %lane, i32 5
  store i8 %r5, ptr addrspace(1) %to5
  ret void
}

define amdgpu_kernel void @of_64_bits(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = getelementptr [2 x i64], ptr addrspace(1) %in, i32 %lane
  %second = getelementptr i64, ptr addrspace(1) %first, i32 1
  %a = load i64, ptr addrspace(1) %first
  %b = load i64, ptr addrspace(1) %second
  %r0 = call i64 @llvm.smul.fix.i64(i64 %a, i64 %b, i32 20)
  %to0 = getelementptr [6 x i64], ptr addrspace(1) %out, i32 %lane, i32 0
  store i64 %r0, ptr addrspace(1) %to0
  %r1 = call i64 @llvm.smul.fix.sat.i64(i64 %a, i64 %b, i32 20)
  %to1 = getelementptr [6 x i64], ptr addrspace(1) %out, i32 %lane, i32 1
  store i64 %r1, ptr addrspace(1) %to1
  %r2 = call i64 @llvm.umul.fix.sat.i64(i64 %a, i64 %b, i32 20)
  %to2 = getelementptr [6 x i64], ptr addrspace(1) %out, i32 %lane, i32 2
  store i64 %r2, ptr addrspace(1) %to2
  %r3 = call i64 @llvm.sdiv.fix.sat.i64(i64 %a, i64 %b, i32 20)
  %to3 = getelementptr [6 x i64], ptr addrspace(1) %out, i32 %lane, i32 3
  store i64 %r3, ptr addrspace(1) %to3
  %r4 = call i64 @llvm.udiv.fix.sat.i64(i64 %a, i64 %b, i32 20)
  %to4 = getelementptr [6 x i64], ptr addrspace(1) %out, i32 %lane, i32 4
  store i64 %r4, ptr addrspace(1) %to4
  %r5 = call i64 @llvm.clmul.i64(i64 %a, i64 %b)
  %to5 = getelementptr [6 x i64], ptr addrspace(1) %out, i32 %lane, i32 5
  store i64 %r5, ptr addrspace(1) %to5
  ret void
}
