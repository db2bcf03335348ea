; A wide store under a divergent branch, the exec restore, and then a write to the stored registers.
; options: -O0
; run: --block 2 in:i32:1,2,3,4,5,6,7,8 out:i32:12
; expect: 2 3 4 5 6 7 8 9 1 2 3 4
define amdgpu_kernel void @overwrite(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %lane
  %data = load <4 x i32>, ptr addrspace(1) %from
  %is.first = icmp eq i32 %lane, 0
  br i1 %is.first, label %copy, label %join

copy:
  %spare = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 2
  store <4 x i32> %data, ptr addrspace(1) %spare
  br label %join

join:
  %raised = add <4 x i32> %data, splat (i32 1)
  %to = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %lane
  store <4 x i32> %raised, ptr addrspace(1) %to
  ret void
}
