@table = internal addrspace(4) constant [3 x i32] [i32 100, i32 200, i32 300]
@__oclc_ISA_version = external addrspace(4) constant i32

define internal i32 @helper(i32 %index) {
  %at = getelementptr i32, ptr addrspace(4) @table, i32 %index
  %value = load i32, ptr addrspace(4) %at
  ret i32 %value
}

define i32 @look_up(i32 %index) {
  %version = load i32, ptr addrspace(4) @__oclc_ISA_version
  %is.ancient = icmp ult i32 %version, 9000
  br i1 %is.ancient, label %ancient, label %modern

ancient:
  call void @llvm.amdgcn.no.such.intrinsic()
  ret i32 0

modern:
  %value = call i32 @helper(i32 %index)
  ret i32 %value
}

define void @never_used() {
  call void @llvm.amdgcn.no.such.intrinsic()
  ret void
}
