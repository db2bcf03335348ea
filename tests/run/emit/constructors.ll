; Each function traps unless it runs in its turn: constructors by rising priority, and destructors by falling.
; run: --kernel amdgcn.device.init --block 1
; expect:
; run: --kernel amdgcn.device.fini --block 1
; expect:
; asm: .section ".init_array.7"
; asm: .kind:           init
; asm: .kind:           fini
@turn = internal addrspace(1) global i32 0
@llvm.global_ctors = appending addrspace(1) global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @second, ptr null }, { i32, ptr, ptr } { i32 7, ptr @first, ptr null }]
@llvm.global_dtors = appending addrspace(1) global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @second, ptr null }, { i32, ptr, ptr } { i32 9, ptr @first, ptr null }]

define internal void @take_turn(i32 %mine) {
  %now = atomicrmw add ptr addrspace(1) @turn, i32 1 monotonic
  %is_mine = icmp eq i32 %now, %mine
  br i1 %is_mine, label %done, label %stop
stop:
  call void @llvm.trap()
  br label %done
done:
  ret void
}

define internal void @first() {
  call void @take_turn(i32 0)
  ret void
}

define internal void @second() {
  call void @take_turn(i32 1)
  ret void
}
