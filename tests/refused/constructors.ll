; targets: gfx942
; error: constructors.ll:3:1: error: in `@llvm.global_ctors`: global constructors
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]

declare void @start()
