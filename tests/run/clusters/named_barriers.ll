; Two pairs of waves each meet at a barrier of their own, and swap a value through LDS. Each round adds one to it.
; targets: gfx1250
; asm: .amdhsa_named_barrier_count 1
; run: --block 128 --seed 1 out:i32:4
; expect: 13 3 33 23
; run: --block 128 --seed 2 out:i32:4
; expect: 13 3 33 23
@barriers = internal addrspace(3) global [2 x target("amdgcn.named.barrier", 0)] poison
@slots = internal addrspace(3) global [4 x i32] poison

define internal void @meet(i32 %pair) noinline convergent {
  %barrier = getelementptr [16 x i8], ptr addrspace(3) @barriers, i32 %pair
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) %barrier)
  call void @llvm.amdgcn.s.barrier.signal.var(ptr addrspace(3) %barrier, i32 2)
  call void @llvm.amdgcn.s.barrier.wait(i16 1)
  fence syncscope("workgroup") acquire
  ret void
}

define amdgpu_kernel void @swap(ptr addrspace(1) %out) {
entry:
  %wave = call i32 @llvm.amdgcn.wave.id()
  %pair = lshr i32 %wave, 1
  %partner = xor i32 %wave, 1
  %own = getelementptr i32, ptr addrspace(3) @slots, i32 %wave
  %other = getelementptr i32, ptr addrspace(3) @slots, i32 %partner
  %first = mul i32 %wave, 10
  br label %round
round:
  %count = phi i32 [ 0, %entry ], [ %more, %round ]
  %value = phi i32 [ %first, %entry ], [ %next, %round ]
  store i32 %value, ptr addrspace(3) %own
  call void @meet(i32 %pair)
  %taken = load i32, ptr addrspace(3) %other
  call void @meet(i32 %pair)
  %next = add i32 %taken, 1
  %more = add i32 %count, 1
  %is_done = icmp eq i32 %more, 3
  br i1 %is_done, label %exit, label %round
exit:
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %wave
  store i32 %next, ptr addrspace(1) %place
  ret void
}
