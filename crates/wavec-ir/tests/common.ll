source_filename = "common"
target triple = "amdgcn-amd-amdhsa"

%pair = type { i32, <2 x half> }

@text = private unnamed_addr addrspace(4) constant [3 x i8] c"a\0A\00", align 1
@table = protected addrspace(1) global [2 x ptr] [ptr @callee, ptr null], section "tables", align 8
@mixed = weak_odr addrspace(1) global %pair { i32 -7, <2 x half> <half 0xH3C00, half 0xH4000> }
@wide = addrspace(1) global i128 -170141183460469231731687303715884105727
@inside = addrspace(1) global ptr addrspace(1) getelementptr inbounds (i8, ptr addrspace(1) @table, i64 8)

@other = alias i32 (i32), ptr @callee

define internal fastcc signext i32 @callee(i32 noundef %x) #0 {
  ret i32 %x
}

declare i32 @variadic(ptr byval(%pair) align 4, ...)

define amdgpu_kernel void @kernel(ptr addrspace(1) noalias dereferenceable(64) %out, i32 inreg %n, <4 x float> %v) {
entry:
  %slot = alloca [4 x i32], align 16, addrspace(5)
  switch i32 %n, label %loop [
    i32 0, label %loop
    i32 -1, label %loop
  ]

last:
  %chosen = select i1 %done, i32 %next, i32 %n
  %0 = call i32 (ptr, ...) @variadic(ptr byval(%pair) align 4 null, i32 %next) [ "tag"(i32 %i) ]
  %1 = fmul nnan contract <4 x float> %v, zeroinitializer
  %2 = shufflevector <4 x float> %1, <4 x float> poison, <2 x i32> <i32 3, i32 7>
  %3 = cmpxchg weak volatile ptr addrspace(1) %out, i32 %n, i32 1 syncscope("agent") acq_rel monotonic, align 4
  %4 = extractvalue { i32, i1 } %3, 0
  %5 = atomicrmw umax ptr addrspace(1) %out, i32 %4 seq_cst, align 4
  %6 = load volatile i16, ptr addrspace(5) %slot, align 2, !nontemporal !0
  %7 = call i32 asm sideeffect "v_mov_b32 $0, $1", "=v,v"(i32 %5)
  fence syncscope("workgroup") release
  store i32 %next, ptr addrspace(1) %out, align 4
  ret void

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ], [ 0, %entry ], [ 0, %entry ]
  %next = add nuw nsw i32 %i, 1
  %done = icmp ult i32 %next, %n
  br i1 %done, label %loop, label %last
}

attributes #0 = { nounwind "key"="value" }

!0 = !{i32 1}
