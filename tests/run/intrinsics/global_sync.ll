; After the barrier, each of 12 workgroups sees that all have come. The semaphore holds the first until the last has written.
; targets: gfx900 gfx90a gfx942 gfx950 gfx1030 gfx1100
; run: --kernel barrier --grid 12 --block 1 out:i32:1 out:i32:12 i32:11 i32:5
; expect: 12 12*12
; run: --kernel semaphore --grid 12 --block 1 out:i32:2
; expect: 7 7
define amdgpu_kernel void @barrier(ptr addrspace(1) %count, ptr addrspace(1) %out, i32 %others, i32 %resource) {
  %old = atomicrmw add ptr addrspace(1) %count, i32 1 syncscope("agent") release
  call void @llvm.amdgcn.ds.gws.barrier(i32 %others, i32 %resource)
  %seen = load atomic i32, ptr addrspace(1) %count syncscope("agent") acquire, align 4
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %group
  store i32 %seen, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @semaphore(ptr addrspace(1) %out) {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  switch i32 %group, label %done [ i32 0, label %take  i32 11, label %give ]
give:
  store atomic i32 7, ptr addrspace(1) %out syncscope("agent") release, align 4
  call void @llvm.amdgcn.ds.gws.sema.br(i32 2, i32 3)
  br label %done
take:
  call void @llvm.amdgcn.ds.gws.sema.p(i32 3)
  call void @llvm.amdgcn.ds.gws.sema.p(i32 3)
  %seen = load atomic i32, ptr addrspace(1) %out syncscope("agent") acquire, align 4
  %to = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %seen, ptr addrspace(1) %to
  br label %done
done:
  ret void
}
