; targets: gfx942
; error: musttail_in_some_lanes.ll:8:3: error: a `musttail` call that may recurse
define i1 @is_even(i32 %n) {
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %yes, label %ask
ask:
  %less = add i32 %n, -1
  %answer = musttail call i1 @is_odd(i32 %less)
  ret i1 %answer
yes:
  ret i1 true
}

declare i1 @is_odd(i32)
