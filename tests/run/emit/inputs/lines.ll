define internal float @root(float %x) !dbg !4 {
  %y = call float @llvm.amdgcn.sqrt.f32(float %x), !dbg !6
  ret float %y, !dbg !6
}

define amdgpu_kernel void @kernel(ptr addrspace(1) %out, float %x) !dbg !5 {
    #dbg_value(float %x, !9, !DIExpression(), !7)
  %y = call float @root(float %x), !dbg !7
  store float %y, ptr addrspace(1) %out, !dbg !8
  ret void, !dbg !8
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "main.hip", directory: "/source")
!2 = !DIFile(filename: "maths.h", directory: "/source")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "root", file: !2, line: 2, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "kernel", file: !1, line: 10, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocation(line: 3, column: 9, scope: !4)
!7 = !DILocation(line: 12, column: 5, scope: !5)
!8 = !DILocation(line: 13, column: 5, scope: !5)
!9 = !DILocalVariable(name: "x", scope: !5, file: !1, line: 10)
