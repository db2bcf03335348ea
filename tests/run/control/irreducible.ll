; Lanes enter one cycle at two places.
; options: -O0
; run: --block 4 out:i32:4
; expect: 42 22 34 30
define amdgpu_kernel void @two_entries(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %add, label %double

add:
  %a = phi i32 [ %lane, %entry ], [ %doubled, %double ]
  %added = add i32 %a, 3
  br label %double

double:
  %d = phi i32 [ %lane, %entry ], [ %added, %add ]
  %doubled = shl i32 %d, 1
  %done = icmp ugt i32 %doubled, 20
  br i1 %done, label %exit, label %add

exit:
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %doubled, ptr addrspace(1) %to
  ret void
}
