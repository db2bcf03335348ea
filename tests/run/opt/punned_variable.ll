; A variable that is written and read in different widths, and copied, still leaves memory.
; run: --block 1 i32:287454020 out:u32:4
; expect: 287483204 4386 16843009 2852126720
; asm: .amdhsa_private_segment_fixed_size 0
%record = type { i32, i8, [2 x i16] }

define amdgpu_kernel void @punned(i32 %word, ptr %out) {
  %first = alloca %record
  %second = alloca %record
  call void @llvm.memset.p0.i64(ptr %first, i8 1, i64 12, i1 false)
  store i32 %word, ptr %first
  %byte = getelementptr i8, ptr %first, i32 1
  store i8 165, ptr %byte
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 12, i1 false)
  %whole = load i32, ptr %second
  %upper.at = getelementptr i16, ptr %second, i32 1
  %upper = load i16, ptr %upper.at
  %padded.at = getelementptr %record, ptr %second, i32 0, i32 1
  %padded = load i32, ptr %padded.at
  store <4 x i8> <i8 0, i8 0, i8 0, i8 170>, ptr %second
  %bytes = load i32, ptr %second
  %wide = zext i16 %upper to i32
  %a = insertelement <4 x i32> poison, i32 %whole, i32 0
  %b = insertelement <4 x i32> %a, i32 %wide, i32 1
  %c = insertelement <4 x i32> %b, i32 %padded, i32 2
  %d = insertelement <4 x i32> %c, i32 %bytes, i32 3
  store <4 x i32> %d, ptr %out, align 4
  ret void
}
