; Each workgroup of a cluster of eight stores its number. After the barrier, it adds up its neighbour's and the first one's,
; which all ask for together.
; targets: gfx1250
; asm: m0, 0xff
; run: --grid 16 --block 1 --jobs 2 out:i32:16 out:i32:16
; expect: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16
; expect: 3 2 5 4 7 6 9 8 19 18 21 20 23 22 25 24
@slot = internal addrspace(3) global i32 poison

define amdgpu_kernel void @share(ptr addrspace(1) %numbers, ptr addrspace(1) %out) "amdgpu-cluster-dims"="8,1,1" {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %number = add i32 %group, 1
  %own = getelementptr i32, ptr addrspace(1) %numbers, i32 %group
  store i32 %number, ptr addrspace(1) %own
  fence syncscope("cluster") release
  call void @llvm.amdgcn.s.barrier.signal(i32 -3)
  call void @llvm.amdgcn.s.barrier.wait(i16 -3)
  fence syncscope("cluster") acquire
  %beside = xor i32 %group, 1
  %neighbour = getelementptr i32, ptr addrspace(1) %numbers, i32 %beside
  %x = call i32 @llvm.amdgcn.cluster.load.b32.i32(ptr addrspace(1) %neighbour, i32 0, i32 0)
  %start = and i32 %group, -8
  %first = getelementptr i32, ptr addrspace(1) %numbers, i32 %start
  call void @llvm.amdgcn.cluster.load.async.to.lds.b32(ptr addrspace(1) %first, ptr addrspace(3) @slot, i32 0, i32 0, i32 255)
  call void @llvm.amdgcn.s.wait.asynccnt(i16 0)
  %y = load i32, ptr addrspace(3) @slot
  %sum = add i32 %x, %y
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %group
  store i32 %sum, ptr addrspace(1) %place
  ret void
}
