; The first active lane changes as lanes leave, although the value that it reads does not.
; options: -O0
; run: --block 6 in:i32:7,3,7,9,3,7 out:i32:6
; expect: 0 1 0 2 1 0
define amdgpu_kernel void @rounds(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %lane
  %key = load i32, ptr addrspace(1) %from
  br label %loop

loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %key)
  %next = add i32 %round, 1
  %mine = icmp eq i32 %first, %key
  br i1 %mine, label %exit, label %loop

exit:
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %round, ptr addrspace(1) %to
  ret void
}
