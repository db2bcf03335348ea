; Two pairs of dwords, each eight bytes apart, are not one pair of eight-byte halves.
; options: -O0
; run: --block 8 out:i32:4
; expect: 0 2 4 6
@table = internal addrspace(3) global [8 x i32] poison, align 16

define amdgpu_kernel void @evens(ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @table, i32 %lane
  store i32 %lane, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a = load i32, ptr addrspace(3) @table, align 16
  %b = load i32, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @table, i32 8), align 8
  %c = load i32, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @table, i32 16), align 16
  %d = load i32, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @table, i32 24), align 8
  %v0 = insertelement <4 x i32> poison, i32 %a, i32 0
  %v1 = insertelement <4 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %c, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %d, i32 3
  store <4 x i32> %v3, ptr addrspace(1) %out
  ret void
}
