; RUN: wavec compile %s --cpu gfx942 -O0 --stop-after=sink-increments | wavec check %s
; A counter steps after its last use, so that it needs one register and no copy.

define void @early_step(ptr addrspace(1) %cell, i32 %count) {
; CHECK-LABEL: graph @early_step {
; CHECK:       block0:
; CHECK-NEXT:    %0: b64 = tuple $argument.vgpr.0, $argument.vgpr.1
; CHECK-NEXT:    jump block1(0, 7)
; CHECK-NEXT:  block1(%1: b32, %2: b32):
; CHECK-NEXT:    store.global %0, %2 bytes=4 offset=0 align=4 volatile
; CHECK-NEXT:    %3: b32 = add %1, 1
; CHECK-NEXT:    %4: b1 = compare.ult %3, $argument.vgpr.2
; CHECK-NEXT:    %5: b32 = add %2, 5
; CHECK-NEXT:    branch %4, block1(%3, %5), block2
; CHECK-NEXT:  block2:
; CHECK-NEXT:    return
; CHECK-NEXT:  }
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi i32 [ 7, %entry ], [ %later, %loop ]
  %later = add i32 %value, 5
  store volatile i32 %value, ptr addrspace(1) %cell
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The sum is stored before it is reset, so the two need not be live together.
define void @reset(ptr addrspace(1) %cell, i32 %count) {
; CHECK-LABEL: graph @reset {
; CHECK:       block0:
; CHECK-NEXT:    %0: b64 = tuple $argument.vgpr.0, $argument.vgpr.1
; CHECK-NEXT:    jump block1(0)
; CHECK-NEXT:  block1(%1: b32):
; CHECK-NEXT:    %2: b32 = load.global %0 bytes=4 offset=0 align=4 volatile
; CHECK-NEXT:    %3: b32 = add %1, %2
; CHECK-NEXT:    %4: b1 = compare.eq %2, 0
; CHECK-NEXT:    branch %4, block2, block3
; CHECK-NEXT:  block2:
; CHECK-NEXT:    store.global %0, %3 bytes=4 offset=0 align=4 volatile
; CHECK-NEXT:    jump block3
; CHECK-NEXT:  block3:
; CHECK-NEXT:    %5: b1 = compare.ult %2, $argument.vgpr.2
; CHECK-NEXT:    %6: b32 = select %4, 0, %3
; CHECK-NEXT:    branch %5, block1(%6), block4
; CHECK-NEXT:  block4:
; CHECK-NEXT:    return
; CHECK-NEXT:  }
entry:
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %kept, %latch ]
  %term = load volatile i32, ptr addrspace(1) %cell
  %total = add i32 %sum, %term
  %is_full = icmp eq i32 %term, 0
  %kept = select i1 %is_full, i32 0, i32 %total
  br i1 %is_full, label %store, label %latch
store:
  store volatile i32 %total, ptr addrspace(1) %cell
  br label %latch
latch:
  %more = icmp ult i32 %term, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
