; `endpgm` ends the wave after the stores before it, and only if a lane reaches it.
; run: --block 2 out:i32:2 i32:1
; expect: 1 0
; run: --block 2 out:i32:2 i32:5
; expect: 1 2
define amdgpu_kernel void @early(ptr addrspace(1) %out, i32 %quitter) {
entry:
  store i32 1, ptr addrspace(1) %out
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %quits = icmp eq i32 %lane, %quitter
  br i1 %quits, label %quit, label %rest
quit:
  call void @llvm.amdgcn.endpgm()
  br label %rest
rest:
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 2, ptr addrspace(1) %second
  ret void
}
