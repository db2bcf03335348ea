; Each workgroup writes its ids as digits, at its place in the grid. The attribute or the launch gives the cluster's size.
; targets: gfx1250
; asm: .cluster_dims:
; run: --kernel fixed --grid 4,4 --block 1 out:i32:16
; expect: 10000013 10010113 11000013 11010113 10001213 10011313 11001213 11011313
; expect: 10100013 10110113 11100013 11110113 10101213 10111313 11101213 11111313
; run: --kernel any --grid 4,4 --cluster 4,2 --block 1 out:i32:16
; expect: 10000037 10010137 10020237 10030337 10001437 10011537 10021637 10031737
; expect: 10100037 10110137 10120237 10130337 10101437 10111537 10121637 10131737
define internal void @describe(ptr addrspace(1) %out) alwaysinline {
  %digit0 = call i32 @llvm.amdgcn.cluster.id.x()
  %tens0 = mul i32 1, 10
  %number0 = add i32 %tens0, %digit0
  %digit1 = call i32 @llvm.amdgcn.cluster.id.y()
  %tens1 = mul i32 %number0, 10
  %number1 = add i32 %tens1, %digit1
  %digit2 = call i32 @llvm.amdgcn.cluster.workgroup.id.x()
  %tens2 = mul i32 %number1, 10
  %number2 = add i32 %tens2, %digit2
  %digit3 = call i32 @llvm.amdgcn.cluster.workgroup.id.y()
  %tens3 = mul i32 %number2, 10
  %number3 = add i32 %tens3, %digit3
  %digit4 = call i32 @llvm.amdgcn.cluster.workgroup.flat.id()
  %tens4 = mul i32 %number3, 10
  %number4 = add i32 %tens4, %digit4
  %digit5 = call i32 @llvm.amdgcn.cluster.workgroup.max.id.x()
  %tens5 = mul i32 %number4, 10
  %number5 = add i32 %tens5, %digit5
  %digit6 = call i32 @llvm.amdgcn.cluster.workgroup.max.flat.id()
  %tens6 = mul i32 %number5, 10
  %number6 = add i32 %tens6, %digit6
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %place = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %y, i32 %x
  store i32 %number6, ptr addrspace(1) %place
  ret void
}

define amdgpu_kernel void @fixed(ptr addrspace(1) %out) "amdgpu-cluster-dims"="2,2,1" {
  call void @describe(ptr addrspace(1) %out)
  ret void
}

define amdgpu_kernel void @any(ptr addrspace(1) %out) {
  call void @describe(ptr addrspace(1) %out)
  ret void
}
