; One wave loads into LDS and arrives when that is done. The other arrives too, waits for the phase to change, and reads.
; targets: gfx1250
; run: --block 33 --seed 1 in:i32:42 out:i32:1
; expect: 42
; run: --block 33 --seed 2 in:i32:42 out:i32:1
; expect: 42
@barrier = internal addrspace(3) global i64 poison
@slot = internal addrspace(3) global i32 poison

define amdgpu_kernel void @hand_over(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  store i64 u0x100000001, ptr addrspace(3) @barrier
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  switch i32 %item, label %exit [ i32 0, label %produce  i32 32, label %consume ]
produce:
  call void @llvm.amdgcn.global.prefetch(ptr addrspace(1) %in, i32 8)
  call void @llvm.amdgcn.global.load.async.to.lds.b32(ptr addrspace(1) %in, ptr addrspace(3) @slot, i32 0, i32 0)
  call void @llvm.amdgcn.ds.atomic.async.barrier.arrive.b64(ptr addrspace(3) @barrier)
  br label %exit
consume:
  %before = call i64 @llvm.amdgcn.ds.atomic.barrier.arrive.rtn.b64(ptr addrspace(3) @barrier, i64 1)
  br label %poll
poll:
  %now = load atomic i64, ptr addrspace(3) @barrier syncscope("workgroup") acquire, align 8
  %changed = xor i64 %now, %before
  %phase = and i64 %changed, u0x20000000
  %is_waiting = icmp eq i64 %phase, 0
  br i1 %is_waiting, label %poll, label %read
read:
  %value = load i32, ptr addrspace(3) @slot
  store i32 %value, ptr addrspace(1) %out
  br label %exit
exit:
  ret void
}
