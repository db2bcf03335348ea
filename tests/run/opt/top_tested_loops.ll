; Rotation and unrolling keep phis that exchange their values, a loop of no rounds, and a second exit.
; options:
; options: -O0
; run: --block 4 out:i32:8
; expect: 89 1000 89 1001 89 1003 89 2
define amdgpu_kernel void @loops(ptr %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %counted

counted:
  %round = phi i32 [ 0, %entry ], [ %round.next, %step ]
  %a = phi i32 [ 1, %entry ], [ %b, %step ]
  %b = phi i32 [ 1, %entry ], [ %sum, %step ]
  %round.next = add i32 %round, 1
  %more = icmp ult i32 %round, 10
  br i1 %more, label %step, label %open

step:
  %sum = add i32 %a, %b
  br label %counted

open:
  %i = phi i32 [ 0, %counted ], [ %i.next, %latch ]
  %total = phi i32 [ 1000, %counted ], [ %total.next, %latch ]
  %below = icmp ult i32 %i, %lane
  br i1 %below, label %body, label %done

body:
  %is.two = icmp eq i32 %i, 2
  br i1 %is.two, label %done, label %latch

latch:
  %i.next = add i32 %i, 1
  %total.next = add i32 %total, %i.next
  br label %open

done:
  %result = phi i32 [ %total, %open ], [ %i, %body ]
  %first = getelementptr [2 x i32], ptr %out, i32 %lane, i32 0
  %second = getelementptr [2 x i32], ptr %out, i32 %lane, i32 1
  store i32 %a, ptr %first
  store i32 %result, ptr %second
  ret void
}
