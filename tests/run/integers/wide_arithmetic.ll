; Products, sums and differences of 64 bits, in lanes and for the whole wave.
; run: --block 2 in:u64:1311768467463790321,18364758544493064721 u64:1229782938533634595 out:u64:6
; expect: 7454008458441196997 81985528930155726 6230900220949311418
; expect: 17540491716657829733 17134975605959430126 4837146224269034202
define amdgpu_kernel void @wide(ptr addrspace(1) %in, i64 %same, ptr addrspace(1) %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i64, ptr addrspace(1) %in, i32 %lane
  %x = load i64, ptr addrspace(1) %from
  %product = mul i64 %x, u0x9e3779b97f4a7c15
  %difference = sub i64 %x, %same
  %square = mul i64 %same, %same
  %sum = add i64 %x, %square
  %one = insertvalue [3 x i64] poison, i64 %product, 0
  %two = insertvalue [3 x i64] %one, i64 %difference, 1
  %all = insertvalue [3 x i64] %two, i64 %sum, 2
  %to = getelementptr [3 x i64], ptr addrspace(1) %out, i32 %lane
  store [3 x i64] %all, ptr addrspace(1) %to
  ret void
}
