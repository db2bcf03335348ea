; A flat pointer that walks through LDS is accessed there. One that may also be global stays flat.
; run: --block 2 i32:3 in:i32:70 out:i32:2
; expect: 70 2
; asm: ds_
; asm: flat_load
; asm-not: flat_store
@shared = internal addrspace(3) global [8 x i32] undef

define amdgpu_kernel void @spaces(i32 %count, ptr %in, ptr %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %start = getelementptr [4 x i32], ptr addrspacecast (ptr addrspace(3) @shared to ptr), i32 %lane
  br label %fill

fill:
  %at = phi ptr [ %start, %entry ], [ %at.next, %fill ]
  %i = phi i32 [ 0, %entry ], [ %i.next, %fill ]
  store i32 %i, ptr %at
  %at.next = getelementptr i32, ptr %at, i32 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, %count
  br i1 %more, label %fill, label %done

done:
  %is.first = icmp eq i32 %lane, 0
  %either = select i1 %is.first, ptr %in, ptr %at
  %value = load i32, ptr %either
  %own = getelementptr i32, ptr %out, i32 %lane
  store i32 %value, ptr %own
  ret void
}
