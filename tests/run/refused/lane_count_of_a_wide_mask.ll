; A front end may declare an intrinsic with any types.
; error: the intrinsic `llvm.amdgcn.mbcnt.lo` is not supported, with these operands
declare i32 @llvm.amdgcn.mbcnt.lo(i64, i32)

define i32 @lanes_below(i64 %mask) {
  %count = call i32 @llvm.amdgcn.mbcnt.lo(i64 %mask, i32 0)
  ret i32 %count
}
