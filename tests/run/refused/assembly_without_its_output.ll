; error: inline assembly needs one output for each value of its result
define i32 @result_from_nowhere() {
  %result = call i32 asm "s_nop 0", "~{scc}"()
  ret i32 %result
}
