; The generic intrinsics on the vector 1 to 6, and on a mask of its first, third, fourth and last elements.
; run: --kernel rearranged --block 1 in:i16:1,2,3,4,5,6 out:i16:32
; expect: 6 5 4 3 2 1 0 0  3 4 5 6 6 5 0 0  5 6 6 5 4 3 0 0  2 3 1 5 6 4 0 0
; run: --kernel searched --block 1 in:i16:1,2,3,4,5,6 u8:45 out:i16:12
; expect: 1 3 4 6 -1 -1  6 2 12  109 212 7
; run: --kernel searched --block 1 in:i16:1,2,3,4,5,6 u8:0 out:i16:12
; expect: -1*6  99 6 0  109 212 7
; run: --kernel predicated --block 1 in:i32:1,2,3 i32:3 out:i32:3 out:i32:5
; expect: 11 0 33
; expect: 1 2 3 -1 144
define amdgpu_kernel void @rearranged(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %row = load <6 x i16>, ptr addrspace(1) %in, align 2
  %reversed = call <6 x i16> @llvm.vector.reverse(<6 x i16> %row)
  %left = call <6 x i16> @llvm.vector.splice.left(<6 x i16> %row, <6 x i16> %reversed, i32 2)
  %right = call <6 x i16> @llvm.vector.splice.right(<6 x i16> %row, <6 x i16> %reversed, i32 2)
  %parts = call { <2 x i16>, <2 x i16>, <2 x i16> } @llvm.vector.deinterleave3(<6 x i16> %row)
  %a = extractvalue { <2 x i16>, <2 x i16>, <2 x i16> } %parts, 0
  %b = extractvalue { <2 x i16>, <2 x i16>, <2 x i16> } %parts, 1
  %c = extractvalue { <2 x i16>, <2 x i16>, <2 x i16> } %parts, 2
  %woven = call <6 x i16> @llvm.vector.interleave3(<2 x i16> %b, <2 x i16> %c, <2 x i16> %a)
  %one = insertvalue [4 x <6 x i16>] poison, <6 x i16> %reversed, 0
  %two = insertvalue [4 x <6 x i16>] %one, <6 x i16> %left, 1
  %three = insertvalue [4 x <6 x i16>] %two, <6 x i16> %right, 2
  %four = insertvalue [4 x <6 x i16>] %three, <6 x i16> %woven, 3
  store [4 x <6 x i16>] %four, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @searched(ptr addrspace(1) %in, i6 %bits, ptr addrspace(1) %out) {
  %row = load <6 x i16>, ptr addrspace(1) %in, align 2
  %mask = bitcast i6 %bits to <6 x i1>
  %packed = call <6 x i16> @llvm.experimental.vector.compress(<6 x i16> %row, <6 x i1> %mask, <6 x i16> splat (i16 -1))
  store <6 x i16> %packed, ptr addrspace(1) %out
  %last = call i16 @llvm.experimental.vector.extract.last.active(<6 x i16> %row, <6 x i1> %mask, i16 99)
  %found = call <6 x i1> @llvm.experimental.vector.match(<6 x i16> %row, <3 x i16> <i16 4, i16 2, i16 3>, <6 x i1> %mask)
  %first = call i16 @llvm.experimental.cttz.elts(<6 x i1> %found, i1 false)
  %found.bits = bitcast <6 x i1> %found to i6
  %found.wide = zext i6 %found.bits to i16
  %sums = call <2 x i16> @llvm.vector.partial.reduce.add(<2 x i16> <i16 100, i16 200>, <6 x i16> %row)
  %ahead = getelementptr i8, ptr addrspace(1) %in, i32 6
  %safe = call <6 x i1> @llvm.loop.dependence.war.mask(ptr addrspace(1) %in, ptr addrspace(1) %ahead, i64 2)
  %safe.bits = bitcast <6 x i1> %safe to i6
  %safe.wide = zext i6 %safe.bits to i16
  %a = insertvalue <{ i16, i16, i16, <2 x i16>, i16 }> poison, i16 %last, 0
  %b = insertvalue <{ i16, i16, i16, <2 x i16>, i16 }> %a, i16 %first, 1
  %c = insertvalue <{ i16, i16, i16, <2 x i16>, i16 }> %b, i16 %found.wide, 2
  %d = insertvalue <{ i16, i16, i16, <2 x i16>, i16 }> %c, <2 x i16> %sums, 3
  %e = insertvalue <{ i16, i16, i16, <2 x i16>, i16 }> %d, i16 %safe.wide, 4
  %rest = getelementptr i16, ptr addrspace(1) %out, i32 6
  store <{ i16, i16, i16, <2 x i16>, i16 }> %e, ptr addrspace(1) %rest
  ret void
}

define amdgpu_kernel void @predicated(ptr addrspace(1) %in, i32 %length, ptr addrspace(1) %short, ptr addrspace(1) %out) {
  %row = call <4 x i32> @llvm.vp.load(ptr addrspace(1) align 4 %in, <4 x i1> splat (i1 1), i32 %length)
  %scaled = call <4 x i32> @llvm.vp.mul(<4 x i32> %row, <4 x i32> splat (i32 11), <4 x i1> splat (i1 1), i32 %length)
  %keep = call <4 x i1> @llvm.vp.icmp(<4 x i32> %row, <4 x i32> splat (i32 2), metadata !"ne", <4 x i1> splat (i1 1), i32 %length)
  call void @llvm.vp.store(<4 x i32> %scaled, ptr addrspace(1) align 4 %short, <4 x i1> %keep, i32 %length)
  %merged = call <4 x i32> @llvm.vp.merge(<4 x i1> splat (i1 1), <4 x i32> %row, <4 x i32> splat (i32 -1), i32 %length)
  store <4 x i32> %merged, ptr addrspace(1) %out
  %sum = call i32 @llvm.vp.reduce.add(i32 100, <4 x i32> %scaled, <4 x i1> %keep, i32 %length)
  %last = getelementptr i32, ptr addrspace(1) %out, i32 4
  store i32 %sum, ptr addrspace(1) %last
  ret void
}
