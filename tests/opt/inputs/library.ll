define i32 @triple(i32 %x) {
  %result = mul i32 %x, 3
  ret i32 %result
}

define i32 @unused(i32 %x) {
  %result = mul i32 %x, 5
  ret i32 %result
}
