source_filename = "every \22construct\22"
target triple = "amdgcn-amd-amdhsa"
module asm "; a line"

%pair = type { i32, <2 x half> }
%"packed name" = type <{ i8, %pair }>
%unknown = type opaque

$shared = comdat any

@0 = private unnamed_addr addrspace(4) constant [3 x i8] c"a\0A\00", align 1
@table = protected addrspace(1) externally_initialized global [2 x ptr] [ptr @callee, ptr null], section "tables", align 8, !note !0
@lds = external addrspace(3) global [0 x i32], align 16
@packed = weak_odr addrspace(1) global %"packed name" <{ i8 -1, %pair { i32 7, <2 x half> splat (half 0xH3C00) } }>, comdat($shared)
@wide = addrspace(1) global i128 -170141183460469231731687303715884105728
@floats = addrspace(1) global [3 x float] [float 1.500000e+00, float 0x7FF4000000000000, float 0x3FB99999A0000000]
@inside = addrspace(1) global ptr addrspace(1) getelementptr inbounds (i8, ptr addrspace(1) @table, i64 8)

@other = alias void (), ptr @callee

define internal fastcc void @callee() #0 {
  ret void
}

declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

declare i32 @variadic(ptr byval(%pair) align 4 captures(none), ...)

define amdgpu_kernel void @kernel(ptr addrspace(1) noalias dereferenceable(64) %out, i32 inreg %0, <4 x float> %"a b") local_unnamed_addr #0 !dbg !1 {
entry:
  %slot = alloca [4 x i32], align 16, addrspace(5)
  %many = alloca i8, i32 %0, align 1, addrspace(5)
  %1 = tail call i32 @llvm.amdgcn.workitem.id.x() #1 [ "tag"(i32 %0), "empty"() ], !dbg !2, !note !0
    #dbg_value(i32 %1, !0, !DIExpression(DW_OP_deref), !2)
  switch i32 %1, label %loop [
    i32 0, label %2
    i32 -1, label %loop
  ]

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ], [ 0, %entry ]
  %next = add nuw nsw i32 %i, 1
  %done = icmp samesign ult i32 %next, %0
  br i1 %done, label %loop, label %2

2:
  %3 = fmul nnan contract <4 x float> %"a b", zeroinitializer
  %4 = shufflevector <4 x float> %3, <4 x float> poison, <2 x i32> <i32 poison, i32 7>
  %5 = fcmp fast uge <2 x float> %4, undef
  %6 = select <2 x i1> %5, <2 x i64> <i64 1, i64 2>, <2 x i64> zeroinitializer
  %7 = getelementptr nusw %pair, ptr addrspace(1) %out, <2 x i64> %6, i32 1
  %8 = extractelement <2 x ptr addrspace(1)> %7, i8 1
  %9 = cmpxchg weak volatile ptr addrspace(1) %8, i32 %0, i32 1 syncscope("agent-one-as") acq_rel monotonic, align 4
  %10 = extractvalue { i32, i1 } %9, 0
  %11 = atomicrmw uinc_wrap ptr addrspace(3) @lds, i32 %10 seq_cst, align 4
  %12 = load atomic volatile i16, ptr addrspace(5) %slot syncscope("wavefront") acquire, align 2
  %13 = zext nneg i16 %12 to i32
  %14 = call i32 (ptr, ...) @variadic(ptr byval(%pair) align 4 null, bfloat 0xR3F80)
  %15 = call i32 asm sideeffect "v_mov_b32 $0, $1", "=v,v"(i32 %13)
  fence syncscope("workgroup") release
  store i32 %15, ptr addrspace(1) %out, align 4
  unreachable
}

attributes #0 = { nounwind alignstack=16 memory(argmem: read) "key"="value" "lone" }
attributes #1 = { some_new_attribute }

!named = !{!0}

!0 = !{null, !"text", i32 1, !{!0}, ptr @callee}
!1 = distinct !DISubprogram(name: "with ) in it")
!2 = !DILocation(line: 3, scope: !1)
