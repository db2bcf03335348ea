define hidden i32 @callee(<32 x i32> %many, i32 %on.stack, ptr addrspace(5) byval(i32) %copy) {
  %first = extractelement <32 x i32> %many, i32 0
  %last = extractelement <32 x i32> %many, i32 31
  %copied = load i32, ptr addrspace(5) %copy
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %a = add i32 %first, %last
  %b = add i32 %a, %on.stack
  %c = add i32 %b, %copied
  %d = add i32 %c, %lane
  ret i32 %d
}
