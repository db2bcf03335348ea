; One uniform condition feeds a select in an inner loop, among scalar sums that write SCC, and then a branch.
; options: -O0
; run: --block 1 out:i32:1 i32:2
; expect: 23065700
define amdgpu_kernel void @nest(ptr addrspace(1) %out, i32 %bound) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %outer

outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %carried = phi i32 [ 0, %entry ], [ %total, %latch ]
  %early = icmp slt i32 %i, %bound
  br label %inner

inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
  %sum = phi i32 [ %carried, %outer ], [ %sum.next, %inner ]
  %tripled = mul i32 %sum, 3
  %term = select i1 %early, i32 10, i32 %j
  %sum.next = add i32 %tripled, %term
  %j.next = add i32 %j, 1
  %again = icmp ult i32 %j.next, 3
  br i1 %again, label %inner, label %after

after:
  br i1 %early, label %bonus, label %latch

bonus:
  %more = add i32 %sum.next, 1000
  br label %latch

latch:
  %total = phi i32 [ %more, %bonus ], [ %sum.next, %after ]
  %i.next = add i32 %i, 1
  %round = icmp ult i32 %i.next, 4
  br i1 %round, label %outer, label %exit

exit:
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %total, ptr addrspace(1) %to
  ret void
}
