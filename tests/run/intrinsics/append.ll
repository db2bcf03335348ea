; Three lanes append at a constant address and consume at one in a register. Each sees the count from before.
; run: --block 3 i32:1 out:i32:3
; expect: 10 13 10
@counts = addrspace(3) global [2 x i32] poison

define amdgpu_kernel void @count(i32 %index, ptr addrspace(1) %out) {
  %fixed = getelementptr i32, ptr addrspace(3) @counts, i32 1
  %chosen = getelementptr i32, ptr addrspace(3) @counts, i32 %index
  store i32 10, ptr addrspace(3) %fixed
  %first = call i32 @llvm.amdgcn.ds.append(ptr addrspace(3) %fixed, i1 false)
  %second = call i32 @llvm.amdgcn.ds.consume(ptr addrspace(3) %chosen, i1 false)
  %third = load i32, ptr addrspace(3) %fixed
  %one = insertvalue [3 x i32] poison, i32 %first, 0
  %two = insertvalue [3 x i32] %one, i32 %second, 1
  %all = insertvalue [3 x i32] %two, i32 %third, 2
  store [3 x i32] %all, ptr addrspace(1) %out
  ret void
}
