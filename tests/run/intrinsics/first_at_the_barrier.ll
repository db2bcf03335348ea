; One wave of four is the first, and all 32 of its lanes count. The clocks have both their halves.
; targets: gfx1201
; run: --kernel first --block 128 out:i32:1
; expect: 32
; run: --kernel clocks --block 1 out:u8:1
; expect: 1
; asm: s_prefetch_data
; asm: s_sendmsg_rtn_b64
; asm: hwreg(30
define amdgpu_kernel void @first(ptr addrspace(1) %out) {
  call void @llvm.amdgcn.s.prefetch.data(ptr addrspace(1) %out, i32 0)
  %is_first = call i1 @llvm.amdgcn.s.barrier.signal.isfirst(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  %step = zext i1 %is_first to i32
  %old = atomicrmw add ptr addrspace(1) %out, i32 %step monotonic
  ret void
}

define amdgpu_kernel void @clocks(ptr addrspace(1) %out) {
  %start = call i64 @llvm.readcyclecounter()
  %time = call i64 @llvm.amdgcn.s.sendmsg.rtn.i64(i32 131)
  %end = call i64 @llvm.readcyclecounter()
  %taken = sub i64 %end, %start
  %less_one = sub i64 %taken, 1
  %is_short = icmp ult i64 %less_one, 10000
  store i1 %is_short, ptr addrspace(1) %out
  ret void
}
