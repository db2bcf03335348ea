; IR for a processor with waves of 64 keeps them on any target.
; run: --block 64 out:i32:1
; expect: 64
define amdgpu_kernel void @count(ptr addrspace(1) %out) "target-cpu"="gfx908" {
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %lanes = call i64 @llvm.ctpop.i64(i64 %all)
  %narrow = trunc i64 %lanes to i32
  store i32 %narrow, ptr addrspace(1) %out
  ret void
}
