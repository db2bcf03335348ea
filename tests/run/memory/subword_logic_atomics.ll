; Logic on a byte or a word is one atomic on its dword, which leaves the neighbours alone.
; run: --block 1 out:u32:4
; expect: 2863289258 170 170 43690
; asm-not: cmpst
@cell = internal addrspace(3) global i32 poison, align 4

define amdgpu_kernel void @fields(ptr addrspace(1) %out) {
  store volatile i32 -1431655766, ptr addrspace(3) @cell
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %base = getelementptr i32, ptr addrspace(3) @cell, i32 %lane
  %second = getelementptr i8, ptr addrspace(3) %base, i32 1
  %upper = getelementptr i8, ptr addrspace(3) %base, i32 2
  %a = atomicrmw xor ptr addrspace(3) %second, i8 -7 monotonic, align 1
  %b = atomicrmw and ptr addrspace(3) %base, i8 -17 monotonic, align 1
  %c = atomicrmw or ptr addrspace(3) %upper, i16 -32768 monotonic, align 2
  %all = load volatile i32, ptr addrspace(3) @cell
  %wide_a = zext i8 %a to i32
  %wide_b = zext i8 %b to i32
  %wide_c = zext i16 %c to i32
  %v0 = insertelement <4 x i32> poison, i32 %all, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %wide_a, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %wide_b, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %wide_c, i32 3
  store <4 x i32> %v3, ptr addrspace(1) %out
  ret void
}
