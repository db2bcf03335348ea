; RUN: wavec compile %s --cpu gfx942 --stop-after=loop-unroll | wavec check %s
; A loop of three rounds is written out.

define void @number(ptr addrspace(1) %cells) {
; CHECK-LABEL: define {{.*}}@number(
; CHECK:       [[ENTRY:[^ ,:)]+]]:
; CHECK-NEXT:    %[[CELL:[^ ,:)]+]] = getelementptr i32, ptr addrspace(1) %[[CELLS:[^ ,:)]+]], i32 0
; CHECK-NEXT:    store i32 0, ptr addrspace(1) %[[CELL]], align 4
; CHECK-NEXT:    %[[NEXT:[^ ,:)]+]] = add i32 0, 1
; CHECK-NEXT:    %[[MORE:[^ ,:)]+]] = icmp slt i32 %[[NEXT]], 3
; CHECK-NEXT:    %[[CELL_1:[^ ,:)]+]] = getelementptr i32, ptr addrspace(1) %[[CELLS]], i32 %[[NEXT]]
; CHECK-NEXT:    store i32 %[[NEXT]], ptr addrspace(1) %[[CELL_1]], align 4
; CHECK-NEXT:    %[[NEXT_2:[^ ,:)]+]] = add i32 %[[NEXT]], 1
; CHECK-NEXT:    %[[MORE_3:[^ ,:)]+]] = icmp slt i32 %[[NEXT_2]], 3
; CHECK-NEXT:    %[[CELL_4:[^ ,:)]+]] = getelementptr i32, ptr addrspace(1) %[[CELLS]], i32 %[[NEXT_2]]
; CHECK-NEXT:    store i32 %[[NEXT_2]], ptr addrspace(1) %[[CELL_4]], align 4
; CHECK-NEXT:    %[[NEXT_5:[^ ,:)]+]] = add i32 %[[NEXT_2]], 1
; CHECK-NEXT:    %[[MORE_6:[^ ,:)]+]] = icmp slt i32 %[[NEXT_5]], 3
; CHECK-NEXT:    %[[TMP0:[^ ,:)]+]] = bitcast i32 %[[NEXT_2]] to i32
; CHECK-NEXT:    ret void
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr addrspace(1) %cells, i32 %i
  store i32 %i, ptr addrspace(1) %cell
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
